#include "runtime/planner/placement.hpp"

#include <algorithm>
#include <stdexcept>

#include "runtime/engine.hpp"
#include "runtime/planner/forecast.hpp"

namespace tessera::runtime {
namespace {

constexpr double memory_bytes_per_second = 100e9;
constexpr double cpu_wake_seconds = 20e-6;
constexpr double gpu_round_trip_seconds = 150e-6;
/// Cores and GPUs together reach this share of their summed rates, and take this long to do so.
constexpr double hybrid_efficiency = 0.9;
constexpr double hybrid_ramp_seconds = 3e-3;
constexpr double longest_trial_seconds = 10e-3;

/// The blocks on a triangle's diagonal are slow, and a small call is little else.
double fmas_on_cores(const Problem& problem) {
  const bool is_triangular = problem.routine == Routine::trmm || problem.routine == Routine::trsm;
  return problem.fmas() +
         (is_triangular ? problem.elements_written() * std::min<Index>(problem.k, 48) : 0);
}

/// The time of the slowest of arithmetic, data movement and the chain of pivots.
class Roofline {
 public:
  Roofline(const Problem& problem, const Engine& engine)
      : problem_(problem), engine_(engine), models_(engine.models()) {}

  [[nodiscard]] double on_cores(Index cores) const {
    const DeviceModel& core = models_.device(Seat::host);
    // A solve's steps follow one another, which keeps the cores from reading at full speed.
    const double bandwidth =
        std::min(cores * core.specification().bytes_per_second,
                 memory_bytes_per_second / (problem_.routine == Routine::getrs ? 3 : 1));
    const double flops = fmas_on_cores(problem_) * problem_.precision.flops_per_fma;
    return std::max(
        {flops / cpu_flops(cores), bytes_read() / bandwidth, cores > 1 ? pivot_seconds(core) : 0});
  }

  [[nodiscard]] double on_gpus(Index gpus, double efficiency = 1, Index cores = 0) const {
    // Each has an equal share, so the slowest sets the pace.
    double slowest = INFINITY;
    for (int gpu = 0; gpu < gpus; ++gpu)
      slowest = std::min(slowest, models_.device(gpu).flops(problem_.precision));
    const double computing = problem_.flops() / (efficiency * (gpus * slowest + cpu_flops(cores)));
    return gpu_round_trip_seconds +
           overlapped(std::max(computing, pivot_seconds(models_.device(0))),
                      copying_seconds(problem_, models_));
  }

  [[nodiscard]] double under(Placement placement) const {
    const Index gpus = std::ssize(engine_.gpus());
    if (placement == Placement::direct) return on_cores(1);
    if (placement == Placement::cpu) return cpu_wake_seconds + on_cores(engine_.cores());
    if (placement == Placement::gpu) return on_gpus(useful_gpus(problem_, engine_));
    // Cores that compute are slow to copy.
    return hybrid_ramp_seconds + copying_seconds(problem_, models_) +
           on_gpus(gpus, hybrid_efficiency, cores_beside_gpus(engine_));
  }

 private:
  [[nodiscard]] double cpu_flops(Index cores) const {
    return cores * models_.device(Seat::host).flops(problem_.precision);
  }
  [[nodiscard]] double bytes_read() const {
    return problem_.elements_read() * problem_.precision.bytes;
  }
  [[nodiscard]] double pivot_seconds(const DeviceModel& device) const {
    if (!problem_.factors()) return 0;
    // Cholesky's columns need no search and no swap.
    return std::min(problem_.m, problem_.n) * device.specification().pivot_seconds /
           (problem_.is_columnar() ? 1 : 2);
  }

  Problem problem_;
  const Engine& engine_;
  const Models& models_;
};

std::string history_name(const Problem& problem, Placement placement) {
  return problem.name() + '-' + std::string(name(placement));
}

/// In a history's terms, which have no zero.
Dimensions size_of(const Problem& problem) {
  return {1.0 * problem.m, 1.0 * problem.n, std::max(1.0 * problem.k, 1.0)};
}

History::Formula roofline(const Problem& problem, Placement placement, const Engine& engine) {
  return [&problem, placement, &engine](Dimensions size) {
    const Problem resized{problem.routine, problem.precision, std::llround(size.rows),
                          std::llround(size.columns), std::llround(size.depth)};
    return Roofline(resized, engine).under(placement);
  };
}

std::vector<Placement> candidates(Precision precision, Latitude latitude, const Engine& engine) {
  std::vector<Placement> placements{Placement::cpu};
  if (latitude >= Latitude::direct) placements.push_back(Placement::direct);
  if (engine.gpus().empty()) return placements;
  placements.push_back(Placement::gpu);
  if (cores_rival_gpus(precision, engine)) placements.push_back(Placement::hybrid);
  return placements;
}

/// The formula has a say too, or one stalled call would rule a placement out for good.
bool could_win(Choice rival, Choice favourite, const Roofline& roofline) {
  return (rival.placement == Placement::direct || rival.placement == Placement::cpu) &&
         rival.seconds < longest_trial_seconds &&
         std::min(rival.seconds, roofline.under(rival.placement)) < 3 * favourite.seconds;
}

}  // namespace

Index cores_beside_gpus(const Engine& engine) {
  return std::max<Index>(engine.cores() - std::ssize(engine.gpus()), 1);
}

bool cores_rival_gpus(Precision precision, const Engine& engine) {
  const auto flops = [&](int gpu) { return engine.models().device(gpu).flops(precision); };
  return 5 * cores_beside_gpus(engine) * flops(Seat::host) > std::ssize(engine.gpus()) * flops(0);
}

double rough_fmas(Precision precision) {
  return (precision.is_double ? 50e9 : 100e9) / precision.flops_per_fma;
}

double rough_seconds(const Problem& problem) {
  return std::max(fmas_on_cores(problem) / rough_fmas(problem.precision),
                  problem.elements_read() * problem.precision.bytes / 7e9);
}

Placement available(Placement asked, const Engine& engine) {
  if (asked == Placement::hybrid && engine.gpus().empty()) return Placement::cpu;
  if (asked > Placement::cpu && engine.gpus().empty())
    throw std::invalid_argument("placement: '" + std::string(name(asked)) +
                                "' needs a GPU, and none is available");
  return asked;
}

Choice choose_placement(const Problem& problem, Placement asked, Latitude latitude,
                        const Engine& engine) {
  Ledger& ledger = engine.models().machine();
  const auto judged = [&](Placement placement) {
    return Choice{ledger.estimate(history_name(problem, placement), size_of(problem),
                                  roofline(problem, placement, engine)),
                  placement};
  };
  if (asked != Placement::automatic) return judged(available(asked, engine));

  std::vector<Choice> choices;
  for (const Placement placement : candidates(problem.precision, latitude, engine))
    choices.push_back(judged(placement));
  const Choice best = std::ranges::min(choices, {}, &Choice::seconds);
  if (latitude < Latitude::trial) return best;

  for (const Choice rival : choices)
    if (rival.placement != best.placement && could_win(rival, best, Roofline(problem, engine)) &&
        ledger.grant_trial(history_name(problem, best.placement),
                           history_name(problem, rival.placement), size_of(problem)))
      return rival;
  return best;
}

Index useful_gpus(const Problem& problem, const Engine& engine) {
  const Roofline roofline(problem, engine);
  Index best = 1;
  for (Index gpus = 2; gpus <= std::ssize(engine.gpus()); ++gpus)
    if (roofline.on_gpus(gpus) < 0.97 * roofline.on_gpus(best)) best = gpus;
  return best;
}

void learn_from_call(const Problem& problem, Placement placement, double seconds,
                     const Engine& engine) {
  if (simulated || placement == Placement::gemm || placement == Placement::update) return;
  engine.models().machine().record(history_name(problem, placement), size_of(problem), seconds,
                                   roofline(problem, placement, engine));
}

}  // namespace tessera::runtime
