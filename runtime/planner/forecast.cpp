#include "runtime/planner/forecast.hpp"

#include <algorithm>

namespace tessera::runtime {
namespace {

/// What each tile of its operands adds to a task's overhead.
constexpr double seconds_per_tile = 0.7e-6;
/// What each copy of a tile costs the ring.
constexpr double seconds_per_copy = 15e-6;

/// Equal tasks that do not depend on each other, on all the devices of a plan.
class Throng {
 public:
  /// `latency` is the part of a task's time in which the GPU is free for other streams.
  Throng(const Work& work, double tiles, double latency, const Plan& plan, const Models& models)
      : plan_(plan),
        alone_(models.device(0).seconds(work)),
        // However many streams there are, one thread has to launch every task.
        on_gpu_(plan.has_one_stream ? alone_ + overhead(tiles, models)
                                    : std::max(alone_ - latency, overhead(tiles, models))),
        on_core_(plan.crew.computing_cpus > 0 ? models.device(Seat::host).seconds(work)
                                              : INFINITY) {}

  [[nodiscard]] double alone() const { return alone_; }

  /// The time that each adds when `ready` of them can run at once.
  [[nodiscard]] double pace(double ready) const {
    return 1 / (plan_.gpus() / on_gpu_ + busy_cores(ready) / on_core_);
  }
  /// How long the GPUs can expect to wait for the last core.
  [[nodiscard]] double tail(double ready) const { return busy_cores(ready) * pace(ready); }

 private:
  static double overhead(double tiles, const Models& models) {
    // Half as much again when copies are under way.
    return 1.5 * models.seconds(Cost::gpu_task) + tiles * seconds_per_tile;
  }

  [[nodiscard]] double busy_cores(double ready) const {
    // Those without a task help the others, at some loss. Simulated ones cannot.
    const double cores = plan_.crew.computing_cpus;
    const double with_task = std::min(cores, ready / 3);
    return with_task + (simulated ? 0 : 0.5 * std::min(cores - with_task, 3 * with_task));
  }

  const Plan& plan_;
  double alone_;
  double on_gpu_;
  double on_core_;
};

double upload_seconds(double elements, const Problem& problem, const Models& models) {
  return elements * problem.precision.bytes * models.seconds(Cost::upload);
}

double tiled_copying(const Problem& problem, const Plan& plan, const Models& models) {
  if (plan.has_residents) return 0;
  const double tile = std::cbrt(std::pow(1.0 * plan.tile_m * plan.tile_n * plan.tile_k, 2));
  const double copies = (problem.elements_read() + problem.elements_written()) / tile;
  return copying_seconds(problem, models) + copies / plan.gpus() * seconds_per_copy;
}

double forecast_product(const Problem& problem, const Plan& plan, const Models& models) {
  const double m = plan.tile_m;
  const double n = plan.tile_n;
  const double k = plan.tile_k;
  const Throng terms(Work::product(problem.precision, m, n, k), 3,
                     models.device(0).specification().launch_seconds, plan, models);
  // Some GPUs may own more than others, and the call lasts as long as they take.
  const double chains = round_up(ceil_div(problem.m, plan.tile_m), plan.gpu_rows) *
                        round_up(ceil_div(problem.n, plan.tile_n), plan.gpu_columns);
  const double tasks = problem.fmas() / (m * n * k) * chains / (problem.m / m * problem.n / n);
  // Each step of a factorization is three tasks that wait for each other, and for their columns.
  const double chain = problem.factors() ? problem.m / m * 3 * terms.alone() + problem.m * 1e-6 : 0;
  const double computing = overlapped(tasks * terms.pace(chains), chain);
  const double first_tiles = upload_seconds(plan.gpus() * (m * k + k * n + m * n), problem, models);
  const double last_tiles = upload_seconds(plan.gpus() * m * n, problem, models);
  return overlapped(first_tiles + computing, tiled_copying(problem, plan, models)) + terms.alone() +
         last_tiles + terms.tail(chains);
}

double forecast_lu(const Problem& problem, const Plan& plan, const Models& models) {
  constexpr int samples = 6;
  /// The share of a GPU that its critical task keeps from the others.
  constexpr double crowding = 0.5;
  constexpr double seconds_per_row_solved = 0.2e-6;
  const Precision precision = problem.precision;
  const double tile = plan.tile_n;
  const double diagonal = std::min(problem.m, problem.n);

  double mean_step = 0;
  for (int sample = 0; sample < samples; ++sample) {
    const double done = diagonal * (sample + 0.5) / samples;
    const double rows = std::max(problem.m - done, tile);
    const double columns = std::max((problem.n + problem.k - done) / tile - 1.5, 0.0);
    const auto work = [&](const char* name, double depth, bool pivots) {
      return Work{precision.letter + std::string(name), precision, {rows, tile, depth}, pivots};
    };
    const double chain = problem.factors()
                             ? models.device(0).seconds(work("advance", 1.5 * tile, true)) +
                                   models.seconds(Cost::gpu_task)
                             : 0;
    const Throng updates(work("update", tile, false), 2 * rows / tile,
                         tile * seconds_per_row_solved, plan, models);
    mean_step +=
        std::max(chain, crowding * chain / plan.gpus() + columns * updates.pace(columns)) / samples;
  }
  // The first column has to arrive, and the last row to leave.
  const double ends = upload_seconds((problem.m + problem.n) * tile, problem, models);
  return overlapped(mean_step * diagonal / tile + ends, tiled_copying(problem, plan, models));
}

/// Emulation's tasks, shared out over the GPUs. All but the integer products are bound by memory.
class EmulationCosts {
 public:
  EmulationCosts(const Problem& problem, const Plan& plan, const Models& models)
      : precision_(problem.precision),
        plan_(plan),
        gpu_(models.device(0)),
        overhead_(models.seconds(Cost::gpu_task)) {}

  /// It takes two passes, and several tasks a tile.
  [[nodiscard]] double converting(double elements) const {
    return (passing(elements * (2 * precision_.bytes + planes())) +
            elements / plan_.tile_m / plan_.tile_k * overhead_) /
           plan_.gpus();
  }

  /// Of an m x n product, over whole stretches of this depth.
  [[nodiscard]] double multiplying(double m, double n, double k, double depth) const {
    const Dimensions size{1.0 * plan_.tile_m, 1.0 * plan_.tile_n, depth};
    const Work integers{.name = precision_.letter + std::string(emulation::product_name),
                        .precision = precision_,
                        .size = size,
                        .is_emulated = true};
    const double reconstructing =
        passing(size.rows * size.columns * (2 * precision_.bytes + 4 * planes()));
    return m * n * k / size.fmas() * (gpu_.seconds(integers) + reconstructing + 2 * overhead_) /
           plan_.gpus();
  }

  [[nodiscard]] double natively(double fmas) const {
    return fmas * precision_.flops_per_fma / gpu_.flops(precision_) / plan_.gpus();
  }

 private:
  [[nodiscard]] int planes() const { return emulation::planes(precision_); }
  [[nodiscard]] double passing(double bytes) const {
    return bytes / gpu_.specification().bytes_per_second;
  }

  Precision precision_;
  const Plan& plan_;
  const DeviceModel& gpu_;
  double overhead_;
};

Outlook emulate_product(const Problem& problem, const Plan& plan, const Models& models) {
  const EmulationCosts costs(problem, plan, models);
  const auto [m, n, k] = Dimensions{1.0 * problem.m, 1.0 * problem.n, 1.0 * problem.k};
  const double depth = std::min(1.0 * plan.emulation.stretch * plan.tile_k, k);
  // Each block of c takes its strips afresh.
  const double left = m * k * ceil_div(problem.n, plan.block * plan.tile_n);
  const double right = k * n * ceil_div(problem.m, plan.block * plan.tile_m);
  const double converting = costs.converting(left * plan.gpu_columns + right * plan.gpu_rows);
  const double streaming =
      plan.streams() ? upload_seconds(left + right + m * n, problem, models) : 0;

  const double corner =
      std::min(1.0 * plan.corner * plan.tile_m, m) * std::min(1.0 * plan.corner * plan.tile_n, n);
  const double computing = converting + costs.natively(corner * depth) +
                           costs.multiplying(m, n, k - corner * depth / (m * n), depth);
  const double ends =
      upload_seconds(4.0 * plan.gpus() * plan.tile_m * plan.tile_n, problem, models);
  return {overlapped(computing, std::max(tiled_copying(problem, plan, models), streaming)) + ends,
          overlapped(native_seconds(problem, plan, models) + converting, streaming)};
}

/// Most of its work no longer depends on the tile, so it starts from the native plan's time.
Outlook emulate_lu(const Problem& problem, const Plan& plan, double natively,
                   const Models& models) {
  const EmulationCosts costs(problem, plan, models);
  const Index depth = plan.emulation.stretch * plan.tile_n;
  double converting = 0;
  double saved = 0;
  for (Index done = depth; done <= plan.emulation.steps * plan.tile_n; done += depth) {
    const double m = problem.m - done;
    const double n = problem.n - done;
    converting += costs.converting((m * plan.gpus() + n) * depth);
    saved += costs.natively(m * n * depth) - costs.multiplying(m, n, depth, depth);
  }
  const double rejected = natively + converting;
  return {overlapped(std::max(rejected - saved, 0.0), tiled_copying(problem, plan, models)),
          rejected};
}

}  // namespace

double copying_seconds(const Problem& problem, const Models& models) {
  const double both_ways = problem.elements_read() + problem.elements_written();
  return std::max(upload_seconds(problem.elements_read(), problem, models),
                  both_ways * problem.precision.bytes * models.seconds(Cost::exchange));
}

double overlapped(double one, double other) {
  constexpr double sharpness = 4;
  return std::pow(std::pow(one, sharpness) + std::pow(other, sharpness), 1 / sharpness);
}

double forecast(const Problem& problem, const Plan& plan, const Models& models) {
  return (problem.is_columnar() ? forecast_lu : forecast_product)(problem, plan, models);
}

double native_seconds(const Problem& problem, const Plan& plan, const Models& models) {
  return std::max(forecast(problem, plan, models),
                  problem.flops() / plan.gpus() / models.device(0).flops(problem.precision));
}

Outlook forecast_emulation(const Problem& problem, const Plan& plan, double natively,
                           const Models& models) {
  return problem.is_columnar() ? emulate_lu(problem, plan, natively, models)
                               : emulate_product(problem, plan, models);
}

}  // namespace tessera::runtime
