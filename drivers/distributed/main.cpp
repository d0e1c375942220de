// What tessera-gemm and tessera-lu become under MPI. It takes the routine, then their flags.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <regex>

#include "drivers/distributed/workloads.hpp"
#include "drivers/support/generated_driver.hpp"
#include "drivers/support/memory.hpp"
#include "drivers/support/parallel.hpp"
#include "runtime/arithmetic.hpp"

namespace tessera::drivers {
namespace {

double reduced(double value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

/// Row swaps make a tall grid dear for LU. These are the matrices' worth of bytes that it sends.
mpi::Grid grid_for_lu() {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::pair<double, int> best{INFINITY, 1};
  for (int rows = 1; rows <= ranks; ++rows)
    if (const int columns = ranks / rows; ranks % rows == 0)
      best = std::min(best, {(rows + columns - 2) / 2.0 + 3.25 * (rows - 1) / rows, rows});
  return mpi::Grid(MPI_COMM_WORLD, best.second, ranks / best.second);
}

mpi::Grid grid_named(const std::string& name) {
  std::smatch sizes;
  if (!std::regex_match(name, sizes, std::regex("([1-9][0-9]{0,5})[xX]([1-9][0-9]{0,5})")))
    refuse("--grid: expected rows and columns, such as 2x4, not '{}'", name);
  return mpi::Grid(MPI_COMM_WORLD, std::stoi(sizes[1]), std::stoi(sizes[2]));
}

class DistributedDriver : public GeneratedDriver {
 public:
  using GeneratedDriver::GeneratedDriver;

  ExitStatus run() {
    const mpi::Grid grid = !grid_name.empty() ? grid_named(grid_name)
                           : multiplies       ? mpi::Grid(MPI_COMM_WORLD)
                                              : grid_for_lu();
    if (flags.options.share.ranks < grid.share().ranks) flags.options.share = grid.share();
    const bool has_gpus = reduced(start(flags.options).gpus.size(), MPI_MIN) > 0;
    for (const Shape shape : shapes())
      with_type(type_for({}), [&]<Scalar T>() { run_one<T>(grid, shape, has_gpus); });
    return status();
  }

 private:
  /// Large enough for a device's kernels, and with as many blocks for each rank.
  [[nodiscard]] Index block_for(const mpi::Grid& grid, Shape shape, bool has_gpus) const {
    if (flags.options.tile) return *flags.options.tile;
    const Index largest = (multiplies ? 1024 : 256) * (has_gpus ? 2 : 1);
    const Index size = std::max<Index>(std::min(shape.m, shape.n), 1);
    const Index parts = std::max(grid.rows(), grid.columns());
    const Index blocks =
        parts * std::max<Index>(ceil_div(size, largest * parts), multiplies ? 4 : 8);
    return std::max<Index>(round_up(ceil_div(size, blocks), 8), 64);
  }

  template <Scalar T>
  void run_one(const mpi::Grid& grid, Shape shape, bool has_gpus) {
    const double bytes =
        multiplies ? Multiplication<T>::bytes(shape) : Factorization<T>::bytes(shape);
    constexpr double with_copies = 1.3;
    const double on_node =
        grid.share().ranks *
        (with_copies * bytes / (grid.rows() * grid.columns()) + check_bytes(shape));
    const double available = available_memory();
    if (reduced(available - on_node, MPI_MIN) < 0)
      refuse("a node needs {} of memory for its ranks, and one has only {}",
             format_bytes(reduced(on_node, MPI_MAX)), format_bytes(reduced(available, MPI_MIN)));

    warm_up([&](const Options& options) {
      Multiplication<T>::random({}, {1024, 1024, 1024}, 0).run(options);
      auto small = Factorization<T>::random({1536, 1536, 1}, 0);
      small.reset();
      small.run(options);
    });
    if (!std::exchange(has_begun_, true) && start(flags.options).cores == 1 &&
        host_threads() >= 4 * grid.share().ranks)
      remark("Each rank has one core. For more, give mpirun --bind-to none, or srun -c.");
    const auto annotate = [&](Record& record) { add_up_ranks(record, grid); };
    const Index block = block_for(grid, shape, has_gpus);
    if (multiplies) {
      SpreadMultiplication<T> product(grid, form, shape, block, flags.seed);
      return measure(type_for({}), product, annotate);
    }
    SpreadFactorization<T> system(grid, shape, block, flags.seed);
    measure(type_for({}), system, annotate);
    if (system.info != 0) fail(fmt::format("the matrix is singular (info = {})", system.info));
  }

  static void add_up_ranks(Record& record, const mpi::Grid& grid) {
    for (const char* counts : {"tasks", "bytes", "flops"})
      for (Record& count : record[counts]) count = std::llround(reduced(count, MPI_SUM));
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    record["grid"] = fmt::format("{}x{}", grid.rows(), grid.columns());
    record["peak_rank_bytes"] = std::llround(1024 * reduced(usage.ru_maxrss, MPI_MAX));
  }

  bool has_begun_ = false;
};

}  // namespace
}  // namespace tessera::drivers

int main(int argc, char** argv) {
  using namespace tessera::drivers;
  if (argc < 2) return bad_input;
  int threads = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threads);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // All ranks have the same to say.
  const int own_errors = dup(STDERR_FILENO);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    if (rank != 0) dup2(open("/dev/null", O_WRONLY), stream);

  DistributedDriver driver(argv[1]);
  const int status = driver.command_line.run(argc - 1, argv + 1, [&] {
    try {
      return driver.run();
    } catch (const std::invalid_argument&) {
      throw;
    } catch (const std::exception& error) {
      // The others may know nothing of this one.
      dprintf(own_errors, "tessera-%s: rank %d: %s\n", argv[1], rank, error.what());
      MPI_Abort(MPI_COMM_WORLD, bad_input);
      throw;
    }
  });
  MPI_Finalize();
  return status;
}
