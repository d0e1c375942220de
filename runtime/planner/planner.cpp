#include "runtime/planner/planner.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "runtime/engine.hpp"
#include "runtime/planner/emulation.hpp"
#include "runtime/planner/gpu_fit.hpp"
#include "runtime/planner/grain.hpp"

namespace tessera::runtime {
namespace {

constexpr Index copying_cores_per_gpu = 13;

/// LU's tasks take whole columns. A product's GPUs each need the least of a and b if their parts of
/// c are square.
void arrange_gpus(Plan& plan, const Problem& problem, Index gpus) {
  plan.gpu_columns = gpus;
  for (Index rows = 2; rows <= gpus && !problem.is_columnar(); ++rows)
    if (gpus % rows == 0 && problem.m / rows + problem.n * rows / gpus <
                                problem.m / plan.gpu_rows + problem.n / plan.gpu_columns)
      std::tie(plan.gpu_rows, plan.gpu_columns) = std::pair(rows, gpus / rows);
}

/// Returns whether the plan has got all that it wanted.
bool reserve(Plan& plan, Index wanted, const Options& options, const Engine& engine) {
  plan.gpu_capacity = wanted;
  for (const auto& gpu : engine.gpus().first(wanted > 0 ? plan.gpus() : 0)) {
    plan.gpu_buffers.push_back(gpu->reserve(wanted, gpu_memory_limit(options), Loan::brief));
    plan.gpu_capacity = std::min(plan.gpu_capacity, plan.gpu_buffers.back().size);
  }
  return plan.gpu_capacity == wanted;
}

/// Takes GPU memory for the plan and fits its grain to what it gets. Returns false if that is too
/// little to be of use.
bool move_into_gpus(Plan& plan, const Problem& problem, const Options& options,
                    const Engine& engine) {
  return reserve(plan, gpu_bytes_in_core(problem, plan), options, engine) ||
         fit_grain_to_gpu_memory(plan, problem, options.tile);
}

/// The variant of a plan that emulates, with its GPU memory and `more` bytes.
std::optional<Plan> emulating(const Plan& native, const Problem& problem, Index more,
                              const Options& options, const Engine& engine) {
  const auto within = [&](Index capacity) {
    return with_emulation(native, problem, options, capacity - more, engine.models());
  };
  std::optional<EmulatedPlan> best = within(gpu_memory_limit(options));
  if (!best) return {};
  Plan first = std::move(best->plan);
  if (reserve(first, first.gpu_capacity + more, options, engine)) return first;
  if (!(best = within(first.gpu_capacity))) return {};
  best->plan.gpu_buffers = std::move(first.gpu_buffers);
  best->plan.gpu_capacity = first.gpu_capacity;
  return std::move(best->plan);
}

/// Beside a GPU, MPI's thread copies too, and takes a core of its own.
void hire_crew(Plan& plan, const Engine& engine, bool sends_messages = false) {
  const Index for_mpi = sends_messages && plan.placement == Placement::gpu ? 1 : 0;
  const Index cores = std::max<Index>(cores_beside_gpus(engine) - for_mpi, 1);
  if (plan.placement == Placement::cpu)
    plan.crew = Crew::of_cores(engine.cores());
  else if (plan.placement == Placement::gpu)
    plan.crew = {0, std::min(cores, copying_cores_per_gpu * plan.gpus()), true};
  else
    plan.crew = {cores, cores, true};
  plan.has_one_stream = engine.streams() == 1;
  plan.spare_core = plan.crew.gpus && plan.crew.awake_cpus < cores;
}

Plan plan_for(Placement placement, const Problem& problem, const Options& options,
              const Engine& engine) {
  Plan plan;
  plan.placement = placement;
  // One who names a tile wants to see it on all the devices that they named.
  const bool takes_all = placement != Placement::gpu || options.tile;
  if (placement != Placement::cpu)
    arrange_gpus(plan, problem,
                 takes_all ? std::ssize(engine.gpus()) : useful_gpus(problem, engine));
  hire_crew(plan, engine);
  plan.tracks_slabs = placement == Placement::cpu && problem.is_columnar();
  plan.flops = problem.flops();
  choose_grain(plan, problem, options.tile, engine.models());
  return plan;
}

Plan plan_for(Placement placement, const Demand& demand, const Engine& engine) {
  Plan plan;
  plan.placement = placement;
  plan.gpu_columns = placement == Placement::cpu ? 0 : std::ssize(engine.gpus());
  hire_crew(plan, engine, demand.sends_messages);
  // A resident may have to come from a GPU, and a batch's cores are too long at a task to copy.
  plan.crew.gpus |= demand.has_residents && !engine.gpus().empty();
  if (demand.is_batch && placement == Placement::hybrid)
    plan.crew.computing_cpus -= plan.crew.computing_cpus / 5;
  plan.flops = demand.flops;
  plan.has_residents = demand.has_residents;
  plan.is_batch = demand.is_batch;
  plan.tile_m = plan.tile_n = plan.tile_k = demand.tile;
  plan.band = most_tiles;
  return plan;
}

}  // namespace

Index gpu_memory_limit(const Options& options) {
  return options.gpu_memory.value_or(std::numeric_limits<Index>::max());
}

void Demand::add(const AnyMatrix& matrix, bool in_columns) {
  const Index columns = matrix.bytes.columns;
  if (matrix.bytes.empty()) return;
  tiles += ceil_div(matrix.rows(), tile) * ceil_div(columns, tile);
  if (tile < widest_lu_tile) refuse_too_many_tiles(tile, tiles);
  if (matrix.bytes.resident != nullptr && has_residents) return;
  const Index height =
      in_columns ? matrix.bytes.rows : std::min(matrix.bytes.rows, tile * matrix.element_size);
  gpu_bytes += ceil_div(matrix.bytes.rows, height) * Slab::gpu_pitch(height) * columns;
  largest_slab = std::max(largest_slab, Slab::gpu_pitch(height) * std::min(columns, tile));
}

Plan make_plan(const Demand& demand, const Options& options, const Engine& engine) {
  if (demand.placement != Placement::cpu) {
    Plan plan = plan_for(demand.placement, demand, engine);
    if (demand.problem)
      if (auto emulated = emulating(plan, *demand.problem, demand.gpu_bytes, options, engine))
        return std::move(*emulated);
    if (reserve(plan, demand.gpu_bytes, options, engine)) return plan;
    plan.gpu_cell = demand.largest_slab;
    if (plan.gpu_capacity / plan.gpu_cell > most_operands) return plan;
  }
  return plan_for(Placement::cpu, demand, engine);
}

Plan plan_for_copies(const Engine& engine) {
  Plan plan = plan_for(Placement::gpu, Demand{Placement::gpu, 0}, engine);
  plan.gpu_columns = 0;
  return plan;
}

Plan make_plan(const Problem& problem, Placement placement, const Options& options,
               const Engine& engine) {
  Plan plan = plan_for(placement, problem, options, engine);
  const bool is_too_tall =
      problem.is_columnar() && problem.m * problem.precision.bytes > tallest_slab;
  if (placement == Placement::cpu || !is_too_tall) {
    if (auto emulated = emulating(plan, problem, 0, options, engine)) return std::move(*emulated);
    if (placement == Placement::cpu || move_into_gpus(plan, problem, options, engine)) return plan;
  }
  return plan_for(Placement::cpu, problem, options, engine);
}

Choice choose_devices(const Problem& problem, const Options& options, Latitude latitude,
                      const Engine& engine) {
  const Choice native = choose_placement(problem, options.placement, latitude, engine);
  if (options.placement != Placement::automatic || native.placement == Placement::gpu ||
      engine.gpus().empty() || !may_emulate(problem, options.emulation))
    return native;
  const auto emulated = with_emulation(plan_for(Placement::gpu, problem, options, engine), problem,
                                       options, gpu_memory_limit(options), engine.models());
  // The cores then sit out even data that the guard rejects, so the gain has to be large.
  if (!emulated || 2 * emulated->seconds > native.seconds) return native;
  return {emulated->seconds, Placement::gpu};
}

}  // namespace tessera::runtime
