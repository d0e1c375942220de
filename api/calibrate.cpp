// Runs ordinary calls at sizes that span those of real ones, and lets the models learn from them.
#include <random>
#include <tessera/problem.hpp>
#include <tessera/tessera.hpp>

#include "runtime/engine.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/session.hpp"
#include "runtime/temporary_folder.hpp"

namespace tessera {
namespace {

namespace fs = std::filesystem;

using runtime::Cost;

/// The models discard the first run of each size.
constexpr int runs = 3;
constexpr Index pool_bytes = 1536 * MiB;

/// Calls on made-up matrices, which all lie in one piece of memory.
template <Scalar T>
class Exercises {
 public:
  Exercises() {
    std::minstd_rand engine;
    std::uniform_real_distribution<Real<T>> uniform(-1, 1);
    for (T& value : noise_) value = uniform(engine);
  }

  static bool fits(Index m, Index n) { return m * n * Index{sizeof(T)} <= pool_bytes; }

  /// Each returns the report of its last run.
  Report multiply(Index m, Index n, Index k, const Options& options, int count = runs) {
    const MatrixView<T> c = fill(0, m, n);
    const MatrixView<T> factors = fill(m * n, std::max(m, n), k);
    return repeat(count, [&] {
      return gemm(Op::none, Op::none, 1, {factors.data, m, k}, {factors.data, k, n}, 1, c, options);
    });
  }

  Report factor(Index m, Index n, const Options& options, int count = runs) {
    std::vector<Index> ipiv(std::min(m, n));
    const MatrixView<T> a = fill(0, m, n);
    return repeat(count, [&] { return getrf(a, ipiv, options); });
  }

  Report solve(Index n, const Options& options, int count) {
    std::vector<Index> ipiv(n);
    std::iota(ipiv.begin(), ipiv.end(), 1);
    const MatrixView<T> lu = fill(0, n, n);
    for (Index j = 0; j < n; ++j)
      for (Index i = 0; i < n; ++i) lu(i, j) = i == j ? T(1) : lu(i, j) / Real<T>(n);
    const MatrixView<T> b = fill(n * n, n, 1);
    return repeat(count, [&] { return getrs(Op::none, lu, ipiv, b, options); });
  }

  Report run(Routine routine, Index n, const Options& options, int count) {
    if (routine == Routine::gemm) return multiply(n, n, n, options, count);
    return routine == Routine::gesv ? factor(n, n, options, count) : solve(n, options, count);
  }

 private:
  static Report repeat(int count, auto call) {
    for (int run = 1; run < count; ++run) call();
    return call().get();
  }

  MatrixView<T> fill(Index first, Index rows, Index columns) {
    T* data = pool_.as<T>() + first;
    // The noise's length is prime, so columns repeat only that far apart.
    for (Index done = 0; done < rows * columns; done += std::ssize(noise_))
      std::copy_n(noise_.data(), std::min(std::ssize(noise_), rows * columns - done), data + done);
    return {data, rows, columns};
  }

  std::vector<T> noise_ = std::vector<T>(100'003);
  runtime::HostMemory pool_{pool_bytes};
};

Options with(Options options, Placement placement, std::optional<Index> tile = {}) {
  options.placement = placement;
  options.tile = tile;
  return options;
}

/// `width` is the number of tasks that keep the device busy; a core that has idle neighbours would
/// hand them its work. Each ladder of sizes ends where the next rung would take too long.
template <Scalar T>
void measure_tasks(const Options& options, Placement device, Index width) {
  const double patience = device == Placement::gpu ? 0.06 : 0.04;
  Exercises<T> exercises;
  for (Index tile = 16; tile <= 4096; tile *= 2) {
    const Index depth = width == 1 ? 4 * tile : tile;
    if (!Exercises<T>::fits(width * tile, tile + depth) ||
        exercises.multiply(width * tile, tile, depth, with(options, device, tile)).seconds >
            patience)
      break;
  }
  // Three block columns have each of LU's tasks.
  for (Index tile = 128; tile <= (device == Placement::gpu ? widest_lu_tile : 512); tile *= 2) {
    const Index columns = (width + 2) * tile;
    Index rows = 3 * tile;
    while (rows <= 100'000 && Exercises<T>::fits(rows, columns) &&
           exercises.factor(rows, columns, with(options, device, tile)).seconds < patience)
      rows = rows * 8 / 3;
    if (Exercises<T>::fits(4 * tile, 4 * tile + 1))
      exercises.solve(4 * tile, with(options, device, tile), 2);
    if (rows == 3 * tile) break;
  }
}

/// Whole calls under each placement, up to well past the size where the best one changes.
template <Scalar T>
void measure_calls(const Options& options, bool has_gpu) {
  constexpr double patience = 0.008;
  Exercises<T> exercises;
  for (const Routine routine : {Routine::gemm, Routine::gesv, Routine::getrs})
    for (const Placement placement : {Placement::direct, Placement::cpu, Placement::gpu}) {
      if (placement == Placement::gpu && !has_gpu) continue;
      for (int half_octaves = 14; half_octaves <= 25; ++half_octaves) {
        const Index n = std::llround(std::exp2(half_octaves / 2.0));
        if (exercises.run(routine, n, with(options, placement), 7).seconds > patience) break;
      }
    }
}

void measure_costs(const Options& options, bool has_gpu) {
  Exercises<double> exercises;
  const auto record = [&](Cost cost, auto measure) {
    for (int run = 0; run <= runs; ++run) {
      const double seconds = measure();
      runtime::Session(options).engine().models().record(cost, seconds);
    }
  };
  const auto per_task = [&](Placement device) {
    const Report report = exercises.multiply(192, 192, 192, with(options, device, 16), 1);
    return report.seconds / (report.cpu.tasks + report.all_gpus().tasks);
  };
  const auto per_byte = [&](Index n, Index k) {
    const Report report = exercises.multiply(8192, n, k, with(options, Placement::gpu, 2048), 1);
    return report.seconds / (report.cpu.bytes_received + report.all_gpus().bytes_received -
                             report.bytes_between_gpus);
  };
  record(Cost::cpu_task, [&] { return per_task(Placement::cpu); });
  if (!has_gpu) return;
  record(Cost::gpu_task, [&] { return per_task(Placement::gpu); });
  record(Cost::upload, [&] { return per_byte(1, 8192); });
  record(Cost::exchange, [&] { return per_byte(8192, 1); });
}

void measure_all(const Options& options, const Machine& machine,
                 const std::function<void(double)>& progress) {
  const bool has_gpu = !machine.gpus.empty();
  // A task's time is its own only if it has the GPU to itself.
  Options one_stream = options;
  one_stream.streams = 1;

  std::vector<std::function<void()>> steps;
  const auto for_each_type = [&](auto step) {
    [&]<class... T>(std::tuple<T...>) {
      (steps.emplace_back([=] { step(T()); }), ...);
    }(std::tuple<float, double, std::complex<float>, std::complex<double>>());
  };
  steps.emplace_back([&] { runtime::Session(one_stream).engine().models().forget(); });
  if (has_gpu) for_each_type([&]<class T>(T) { measure_tasks<T>(one_stream, Placement::gpu, 1); });
  for_each_type([&]<class T>(T) { measure_tasks<T>(one_stream, Placement::cpu, machine.cores); });
  steps.emplace_back([&] { measure_costs(options, has_gpu); });
  for_each_type([&]<class T>(T) { measure_calls<T>(options, has_gpu); });

  for (std::size_t done = 0; const auto& step : steps) {
    step();
    if (progress) progress(1.0 * ++done / steps.size());
  }
}

void copy_models(const runtime::Models& models, const fs::path& cache) {
  for (const runtime::Ledger* ledger : models.ledgers()) {
    ledger->save_changes(models.cache());
    ledger->copy_files(models.cache(), cache);
  }
}

}  // namespace

void calibrate(const Options& asked) {
  const Machine machine = start(asked);
  if (!runtime::Session::can_open())
    throw std::runtime_error("calibrate: the runtime is not available here");
  if (asked.cache_dir.empty()) throw std::invalid_argument("calibrate: cache_dir is empty");
  const fs::path cache = runtime::Session(asked).engine().models().cache();
  // The old models stay until the new ones are whole.
  Options draft;
  std::tie(draft.cpus, draft.gpus, draft.gpu_list, draft.share) =
      std::tie(asked.cpus, asked.gpus, asked.gpu_list, asked.share);
  fs::create_directories(cache);
  const runtime::TemporaryFolder folder;
  draft.cache_dir = folder.path();
  std::exception_ptr failure;
  try {
    measure_all(draft, machine, asked.progress);
    copy_models(runtime::Session(draft).engine().models(), cache);
  } catch (...) {
    failure = std::current_exception();
  }
  // The draft's runtime saves once more as it stops.
  start(asked);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tessera
