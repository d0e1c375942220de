#include "runtime/planner/emulation.hpp"

#include <algorithm>

#include "runtime/planner/forecast.hpp"
#include "runtime/planner/gpu_fit.hpp"
#include "runtime/planner/grain.hpp"

namespace tessera::runtime {
namespace {

/// Beside the native plan's time.
constexpr double least_gain = 0.1;
constexpr double most_loss = 0.035;

/// The guard could vouch for few shorter sums.
constexpr Index fewest_terms = 2048;
constexpr Index thinnest_result = 1024;
/// Smaller ones would make more tasks than one thread can launch.
constexpr Index smallest_tile = 2048;
/// Of c, in elements and in tiles. A wider one would spare few conversions.
constexpr Index widest_block = 32768;
static_assert(widest_block <= emulation::most_terms);
constexpr Index most_block_tiles = 16;
constexpr Index most_gathered_steps = 8;

void size_scratch(Plan& plan, const Problem& problem, Index left_strips, Index right_strips) {
  using emulation::padded;
  emulation::Layout& layout = plan.emulation;
  const Index planes = emulation::planes(problem.precision);
  const auto strips = [&](Index count, Index lines) {
    return emulation::Strips{count,
                             {lines * emulation::line_bytes, 1},
                             {layout.stretch * padded(plan.tile_k), planes * padded(lines)}};
  };
  const Index m = std::min(plan.tile_m, problem.m);
  const Index n = std::min(plan.tile_n, problem.n);
  layout.left = strips(left_strips, m);
  layout.right = strips(right_strips, n);
  layout.products = {padded(m) * Index{sizeof(std::int32_t)}, planes * padded(n)};

  const auto bytes = [](emulation::Scratch scratch) {
    return Slab::gpu_pitch(scratch.column_bytes) * scratch.columns;
  };
  layout.gpu_bytes = emulation::products_in_flight * bytes(layout.products);
  for (const emulation::Strips& side : {layout.left, layout.right})
    layout.gpu_bytes += side.count * (bytes(side.lines) + bytes(side.residues));
}

/// The GPUs keep the strips of one block of c, over one stretch.
void lay_out_product(Plan& plan, const Problem& problem, Index depth, Index block) {
  const Index tiles = ceil_div(problem.k, plan.tile_k);
  plan.emulation.stretch =
      ceil_div(tiles, ceil_div(tiles, std::max<Index>(depth / plan.tile_k, 1)));
  plan.block = block;
  plan.corner = std::min(plan.corner, block);
  const auto strips = [&](Index size, Index tile, Index gpus) {
    return ceil_div(std::min(block, ceil_div(size, tile)), std::max<Index>(gpus, 1));
  };
  size_scratch(plan, problem, strips(problem.m, plan.tile_m, plan.gpu_rows),
               strips(problem.n, plan.tile_n, plan.gpu_columns));
}

/// They keep all the strips of a stretch's panels, which meet one block column after another.
void lay_out_lu(Plan& plan, const Problem& problem, Index depth, Index least_rest) {
  const Index steps = (std::min(problem.m, problem.n) - least_rest) / plan.tile_n;
  const Index stretch = std::min({depth / plan.tile_n, most_gathered_steps, steps});
  if (stretch < 1) return;
  plan.emulation.stretch = stretch;
  plan.emulation.steps = steps / stretch * stretch;
  plan.tracks_slabs = false;
  size_scratch(plan, problem, ceil_div(problem.m, plan.tile_m) - stretch, 2);
}

/// A product may stream, if a block of c can stay beside two stretches of a and b.
bool fit(Plan& plan, const Problem& problem, Index capacity) {
  plan.gpu_capacity =
      plan.has_residents ? plan.emulation.gpu_bytes : gpu_bytes_in_core(problem, plan);
  if (plan.gpu_capacity <= capacity) return true;
  if (plan.has_residents || problem.is_columnar()) return false;
  plan.gpu_capacity = capacity;
  plan.gpu_cell = largest_slab(problem, plan);
  return (capacity - plan.emulation.gpu_bytes) / plan.gpu_cell >=
         plan.block * (plan.block + 4 * plan.emulation.stretch);
}

/// Here and below, the largest comes first.
std::vector<Plan> tilings(const Plan& native, const Problem& problem, const Options& options) {
  if (options.tile || native.has_residents) return {native};
  std::vector<Plan> plans;
  for (Index edge = problem.is_columnar() ? widest_lu_tile : 4096; edge >= smallest_tile; edge /= 2)
    cut(plans.emplace_back(native), problem, edge);
  return plans;
}

std::vector<Plan> variants(const Plan& native, const Problem& problem, const Options& options,
                           const Models& models) {
  const bool is_forced = options.emulation == Emulation::always;
  std::vector<Plan> plans;
  for (Plan& tiled : tilings(native, problem, options)) {
    if (problem.is_columnar()) {
      for (Index depth = 8192; depth >= fewest_terms; depth /= 2)
        lay_out_lu(plans.emplace_back(tiled), problem, depth, is_forced ? 1 : depth);
      continue;
    }
    const Index longest = std::max({tiled.tile_m, tiled.tile_n, tiled.tile_k});
    // The GPUs would wait for a whole strip, so they multiply the first tiles natively.
    tiled.corner = is_forced || native.has_residents
                       ? 0
                       : std::llround(self_feeding_edge(tiled, problem, models) / longest);
    // A tile too long for a block gets no plan.
    for (Index depth = 16384; depth >= fewest_terms; depth /= 2)
      for (Index block = std::min(widest_block / longest, most_block_tiles); block > 0; block /= 2)
        lay_out_product(plans.emplace_back(tiled), problem, depth, block);
  }
  return plans;
}

}  // namespace

bool may_emulate(const Problem& problem, Emulation setting) {
  const bool factors = problem.routine == Routine::gesv;
  if (!problem.precision.is_double || !(factors || problem.routine == Routine::gemm)) return false;
  if (setting != Emulation::automatic) return setting == Emulation::always;
  const Index side = std::min(problem.m, problem.n);
  return side >= thinnest_result && (factors ? side / 2 : problem.k) >= fewest_terms;
}

std::optional<EmulatedPlan> with_emulation(const Plan& native, const Problem& problem,
                                           const Options& options, Index gpu_capacity,
                                           const Models& models) {
  const bool is_forced = options.emulation == Emulation::always;
  const bool has_devices = native.placement == Placement::gpu || (is_forced && native.gpus() == 0);
  if (!has_devices || !may_emulate(problem, options.emulation)) return {};
  for (int gpu = 0; gpu < native.gpus() && !is_forced; ++gpu)
    if (models.device(gpu).specification().integer_ops == 0) return {};

  const double usual = is_forced ? 0 : native_seconds(problem, native, models);
  std::optional<EmulatedPlan> best;
  for (Plan& plan : variants(native, problem, options, models)) {
    if (!plan.emulates() || (plan.gpus() > 0 && !fit(plan, problem, gpu_capacity))) continue;
    if (is_forced) return EmulatedPlan{std::move(plan), 0};
    const auto [accepted, rejected] = forecast_emulation(problem, plan, usual, models);
    if (accepted < (best ? best->seconds : (1 - least_gain) * usual) &&
        rejected < (1 + most_loss) * usual)
      best = {std::move(plan), accepted};
  }
  return best;
}

}  // namespace tessera::runtime
