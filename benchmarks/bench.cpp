// tessera-bench: times Tessera and its peers on the same matrices in one process.
#include <cstring>
#include <map>
#include <thread>

#include "benchmarks/openblas.hpp"
#include "benchmarks/timing.hpp"
#include "drivers/support/command_line.hpp"
#include "drivers/support/memory.hpp"

namespace tessera::benchmarks {
namespace {

using namespace drivers;
using namespace std::chrono_literals;

struct Result {
  std::string name;
  std::string setting;
  double seconds;
  double residual;
};

/// Bytes a second that all cores together can copy.
double host_copy_rate() {
  constexpr Index rows = 1 << 20;
  const HostMatrix<double> from = random_matrix<double>(rows, 128, 0);
  const HostMatrix<double> to(from.rows, from.columns);
  return sizeof(double) * from.rows * from.columns /
         median_seconds([&] { Source<double>::of(from.view()).copy_to(to); });
}

std::vector<Column> columns() {
  return {Column::of("routine", 7, "/routine"),
          Column::of("type", 4, "/type"),
          Column::of("m", 6, "/m"),
          Column::of("n", 6, "/n"),
          Column::of("k", 6, "/k"),
          Column::of("library", 21, "/library"),
          Column::of("setting", 25, "/setting"),
          Column::of("seconds", 9, "/seconds", "{:.3e}"),
          Column::of("GFLOP/s", 8, "/gflops", "{:.1f}"),
          Column::of("x best peer", 11, "/ratio", "{:.2f}"),
          Column::verdict()};
}

class Bench {
 public:
  Bench() {
    command_line.choice("routine", routine_, {"gemm", "lu", "getrs"},
                        "For lu and getrs, -k is the number of right-hand sides (default: 0 and 1)");
    command_line.product(form_);
    command_line.choice("--memory", memory_, {"malloc", "pinned"}, "Memory of the matrices");
    command_line.count("--pad", padding_, 0, "Add this to each leading dimension");
    command_line.texts("--openblas", "FILE", openblas_paths_,
                       "Threaded OpenBLAS libraries to compare with (default: libopenblas.so.0)");
    command_line.flag("--no-bound", skip_bound_, "Do not measure the hardware's bound");
  }

  ExitStatus run() {
    if (flags_.sizes.k.empty() && routine_ != "gemm")
      flags_.sizes.k = std::to_string(routine_ == "lu" ? 0 : 1);
    const std::vector<Shape> shapes = flags_.sizes.shapes("2048:8192");
    const Machine machine = start(flags_.options);
    has_gpu_ = !machine.gpus.empty();
    for (const std::string& path : openblas_paths_) openblas_.emplace_back(path, machine.cores);
    table_.emplace(flags_.format, columns());
    table_->remark(describe_machine(flags_.options));
    for (const Shape shape : shapes)
      with_type(type(), [&]<Scalar T>() { routine_ == "gemm" ? multiply<T>(shape) : solve<T>(shape); });
    return status_;
  }

 private:
  [[nodiscard]] char type() const { return flags_.type.value_or('d'); }
  [[nodiscard]] bool pinned() const { return memory_ == "pinned"; }

  template <Scalar T>
  std::vector<std::shared_ptr<void>> pin_if_asked(std::initializer_list<MatrixView<T>> matrices) {
    std::vector<std::shared_ptr<void>> pins;
    for (const MatrixView<T> matrix : matrices)
      if (pinned()) pins.push_back(GpuPeers<T>::pin(matrix));
    return pins;
  }

  template <Scalar T>
  void multiply(Shape shape) {
    require_memory(2 * Product<T>::bytes(shape), "the product");
    auto product = Product<T>::random(form_, shape, flags_.seed, padding_);
    const auto pins = pin_if_asked<T>({product.a, product.b, product.c});
    Contenders peers;
    if (has_gpu_) peers = GpuPeers<T>::multiply(product, pinned(), openblas_paths_.front());
    for (const OpenBlas& openblas : openblas_) peers.push_back(openblas.multiply(product));

    const double c_bytes = 1.0 * sizeof(T) * shape.m * shape.n;
    compare<T>(product, peers, shape, Product<T>::bytes(shape) - (form_.beta == 0 ? c_bytes : 0),
               c_bytes);
  }

  template <Scalar T>
  void solve(Shape shape) {
    const bool factor = routine_ == "lu";
    if (shape.m != shape.n && (shape.k > 0 || !factor)) refuse("a solve needs -m equal to -n");
    const double bytes = Factorization<T>::bytes(shape);
    require_memory(bytes, "the factorization");
    const auto compare_on = [&](auto system) {
      const auto pins = pin_if_asked<T>({system.lu, system.x});
      Contenders peers;
      if (has_gpu_) peers = GpuPeers<T>::factor_and_solve(system, factor, pinned());
      for (const OpenBlas& blas : openblas_) peers.push_back(blas.factor_and_solve(system, factor));
      const Index edge = std::min<Index>({shape.m, shape.n, 8192});
      compare<T>(system, peers, {edge, edge, edge}, bytes,
                 factor ? bytes : 1.0 * sizeof(T) * shape.m * shape.k);
    };
    auto system = Factorization<T>::random(shape, flags_.seed, padding_);
    factor ? compare_on(std::move(system)) : compare_on(Solve<T>(std::move(system), flags_.options));
  }

  /// `resident` is the product whose rate bounds the workload's.
  template <Scalar T>
  void compare(auto& workload, const Contenders& peers, Shape resident, double bytes_up,
               double bytes_down) {
    const auto measure = [&](const Contender& contender) {
      // Until the last library's threads have stopped spinning.
      std::this_thread::sleep_for(std::exchange(cpu_ran_last_, !contender.on_gpu) ? 150ms : 2ms);
      const double seconds = median_seconds(contender.prepare(), [&] { workload.reset(); });
      return Result{contender.name, contender.setting, seconds, workload.residual()};
    };
    Report report;
    std::vector<Result> results{
        measure({"Tessera", "", [&] { return [&] { report = workload.run(flags_.options); }; }})};
    results[0].setting = fmt::format("tile {}, {}", report.tile, report.all_gpus().tasks > 0 ? "GPU" : "CPU");

    double best = INFINITY;
    for (const Contender& peer : peers) {
      // Even at a rate that no core reaches, this run would be long and lost.
      if (!peer.on_gpu && workload.flops() / (2e11 * start(flags_.options).cores) > std::max(2 * best, 0.3)) continue;
      const Result result = measure(peer);
      if (!passes(result.residual)) status_ = bad_result;
      if (passes(result.residual)) best = std::min(best, result.seconds);
      const auto same = std::find_if(results.begin(), results.end(),
                                     [&](const Result& other) { return other.name == peer.name; });
      if (same == results.end())
        results.push_back(result);
      else if (result.seconds < same->seconds)
        *same = result;
    }
    for (const Result& result : results) print(workload.shape(), workload.flops(), result, best);
    if (!has_gpu_ || skip_bound_) return;
    for (const Result& bound : bounds<T>(workload.flops(), resident, bytes_up, bytes_down))
      print(workload.shape(), workload.flops(), bound, best);
  }

  template <Scalar T>
  std::vector<Result> bounds(double flops, Shape resident, double bytes_up, double bytes_down) {
    const Limits limits = GpuPeers<T>::limits(resident);
    static const double copy_rate = host_copy_rate();
    const double on_bus = bytes_up / limits.bus;
    const double on_host = pinned() ? 0 : (bytes_up + bytes_down) / copy_rate;
    return {{"bound: compute", "cuBLAS on resident data", flops / limits.resident_product, -1},
            {"bound: transfers",
             fmt::format("bus {:.0f}, memcpy {:.0f} GB/s", limits.bus / 1e9, copy_rate / 1e9),
             std::max(on_bus, on_host), -1}};
  }

  void print(Shape shape, double flops, const Result& result, double best_peer) {
    const bool is_bound = result.residual < 0;
    if (!passes(result.residual)) status_ = bad_result;
    table_->print({{"routine", routine_},
                   {"type", std::string(1, type())},
                   {"m", shape.m},
                   {"n", shape.n},
                   {"k", shape.k},
                   {"memory", memory_},
                   {"library", result.name},
                   {"setting", result.setting},
                   {"seconds", result.seconds},
                   {"gflops", flops / result.seconds / 1e9},
                   {"ratio", best_peer / result.seconds},
                   {"passed", is_bound ? Record() : Record(passes(result.residual))}});
  }

  CommonFlags flags_;

 public:
  CommandLine command_line{"tessera-bench", "Times Tessera beside its peers, each at its best setting.", flags_};

 private:
  std::string routine_ = "gemm";
  ProductForm form_;
  std::string memory_ = "malloc";
  Index padding_ = 0;
  std::vector<std::string> openblas_paths_{"libopenblas.so.0"};
  bool skip_bound_ = false;

  bool has_gpu_ = false;
  bool cpu_ran_last_ = true;
  std::vector<OpenBlas> openblas_;
  std::optional<Table> table_;
  ExitStatus status_ = success;
};

}  // namespace
}  // namespace tessera::benchmarks

int main(int argc, char** argv) {
  tessera::benchmarks::Bench bench;
  return bench.command_line.run(argc, argv, [&] { return bench.run(); });
}
