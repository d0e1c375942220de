#include "runtime/planner.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "runtime/engine.hpp"
#include "runtime/grain.hpp"
#include "runtime/session.hpp"

namespace tessera::runtime {
namespace {

constexpr double core_bytes_per_second = 7e9;
constexpr double memory_bytes_per_second = 100e9;
constexpr double cpu_wake_seconds = 100e-6;
constexpr double gpu_round_trip_seconds = 150e-6;
/// What each column of a factorization adds, however many cores or GPUs there are.
constexpr double cpu_pivot_seconds = 4e-6;
constexpr double gpu_pivot_seconds = 2e-6;
constexpr Index copying_cores_per_gpu = 13;

double core_double_flops() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return 60e9;
  if (__builtin_cpu_supports("avx2")) return 35e9;
#endif
  return 20e9;
}

/// The cores that the GPUs' own threads leave.
Index cores_beside_gpus(const Engine& engine) {
  return std::max<Index>(engine.cores() - std::ssize(engine.gpus()), 1);
}

Placement fastest_placement(const Problem& problem, const Engine& engine) {
  const Precision precision = problem.precision;
  const double flops = problem.fmas() * precision.flops_per_fma;
  const double bytes_read = problem.elements_read() * precision.bytes;
  const double bytes_moved = bytes_read + problem.elements_written() * precision.bytes;

  const double pivots = problem.factors() ? std::min(problem.m, problem.n) : 0;

  const double cpu_flops = engine.cores() * device_flops(engine, Seat::host, precision);
  // A solve's steps follow one another, which keeps the cores from reading at full speed.
  const double cpu_bandwidth =
      std::min(engine.cores() * core_bytes_per_second,
               memory_bytes_per_second / (problem.routine == Routine::getrs ? 3 : 1));
  const double on_cpus = cpu_wake_seconds + std::max({flops / cpu_flops, bytes_read / cpu_bandwidth,
                                                      pivots * cpu_pivot_seconds});

  double gpu_flops = 0;
  for (int gpu = 0; gpu < std::ssize(engine.gpus()); ++gpu)
    gpu_flops += device_flops(engine, gpu, precision);
  const double copying = bytes_moved / std::min(cores_beside_gpus(engine) * core_bytes_per_second,
                                                bus_bytes_per_second);
  const double on_gpus =
      gpu_round_trip_seconds + std::max({flops / gpu_flops, copying, pivots * gpu_pivot_seconds});

  // Beside a much faster GPU, the cores earn more by copying for it than by computing.
  if (gpu_flops < 5 * cpu_flops && on_cpus > 10 * (gpu_round_trip_seconds + copying))
    return Placement::hybrid;
  return on_gpus < on_cpus ? Placement::gpu : Placement::cpu;
}

Placement choose_placement(const Problem& problem, Placement asked, const Engine& engine) {
  if (!engine.gpus().empty())
    return asked == Placement::automatic ? fastest_placement(problem, engine) : asked;
  if (asked == Placement::gemm || asked == Placement::update || asked == Placement::gpu)
    throw std::invalid_argument("placement: '" + std::string(name(asked)) +
                                "' needs a GPU, and none is available");
  return Placement::cpu;
}

/// Takes GPU memory for the plan and fits its grain to what it gets. Returns false if that is too
/// little to be of use.
bool move_into_gpus(Plan& plan, const Problem& problem, const Options& options,
                    const Engine& engine) {
  // CUDA limits the pitch of a copy, and our kernels count rows in 32 bits.
  if (problem.routine != Routine::gemm && problem.m * problem.precision.bytes > GiB) return false;
  const Index wanted = gpu_bytes_in_core(problem, plan);
  plan.gpu_capacity = wanted;
  for (const auto& gpu : engine.gpus()) {
    plan.gpu_buffers.push_back(
        gpu->reserve(wanted, options.gpu_memory.value_or(std::numeric_limits<Index>::max())));
    plan.gpu_capacity = std::min(plan.gpu_capacity, plan.gpu_buffers.back().size);
  }
  return plan.gpu_capacity == wanted || fit_grain_to_gpu_memory(plan, problem, options.tile);
}

Crew crew_for(Placement placement, const Engine& engine) {
  if (placement == Placement::cpu) return {engine.cores(), engine.cores(), false};
  const Index cores = cores_beside_gpus(engine);
  if (placement != Placement::gpu) return {cores, cores, true};
  return {0, std::min(cores, copying_cores_per_gpu * std::ssize(engine.gpus())), true};
}

Plan plan_for(Placement placement, const Problem& problem, const Options& options,
              const Engine& engine) {
  Plan plan;
  plan.placement = placement;
  plan.crew = crew_for(placement, engine);
  plan.spare_core = plan.crew.gpus && plan.crew.awake_cpus < cores_beside_gpus(engine);
  plan.flops = problem.fmas() * problem.precision.flops_per_fma;
  choose_grain(plan, problem, options.tile);
  return plan;
}

}  // namespace

double Problem::fmas() const {
  return static_cast<double>(m) * n * k + (factors() ? lu_fmas(m, n) : 0);
}

double Problem::elements_read() const {
  const double rows = m;
  return rows * (n + k) + (routine == Routine::gemm ? static_cast<double>(k) * n : 0);
}

double Problem::elements_written() const {
  const double rows = m;
  if (routine == Routine::gemm) return rows * n;
  return rows * (factors() ? n + k : k);
}

bool Plan::opens_gpus_to(Role role) const {
  if (placement == Placement::gemm) return role == Role::product;
  if (placement == Placement::update) return role != Role::panel;
  return placement != Placement::cpu;
}

bool runs_directly(const Problem& problem, const Options& options) {
  // A graph pays from the work of a product or a factorization of this size. A solve is a
  // chain of steps, so it needs more.
  constexpr double n = 512;
  const bool small = problem.fmas() < (problem.factors() ? lu_fmas(n, n) : n * n * n) &&
                     problem.elements_read() < (problem.routine == Routine::getrs ? 8 : 3) * n * n;
  const bool asks_for_graph =
      options.tile || !options.trace.empty() ||
      (options.placement != Placement::automatic && options.placement != Placement::cpu);
  return (small && !asks_for_graph) || !Session::possible();
}

Plan make_plan(const Problem& problem, const Options& options, const Engine& engine) {
  const Placement placement = choose_placement(problem, options.placement, engine);
  if (placement != Placement::cpu) {
    Plan plan = plan_for(placement, problem, options, engine);
    if (move_into_gpus(plan, problem, options, engine)) return plan;
  }
  return plan_for(Placement::cpu, problem, options, engine);
}

double device_flops(const Engine& engine, int gpu, Precision precision) {
  if (gpu == Seat::host) return core_double_flops() * (precision.is_double ? 1 : 2);
  const Gpu::Properties& properties = engine.gpus()[gpu]->properties();
  return precision.is_double ? properties.double_flops : properties.single_flops;
}

}  // namespace tessera::runtime
