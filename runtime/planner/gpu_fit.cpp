#include "runtime/planner/gpu_fit.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/planner/grain.hpp"

namespace tessera::runtime {
namespace {

constexpr Index smallest_streamed_tile = 64;
/// One task's operands, and room for the next one's to arrive.
constexpr Index fewest_cells = 6;

Index slab_bytes(const Problem& problem, Index rows, Index columns) {
  return Slab::gpu_pitch(rows * problem.precision.bytes) * columns;
}

/// The bytes of a matrix whose slabs are `height` high.
Index grid_bytes(const Problem& problem, Index rows, Index height, Index columns) {
  return rows / height * slab_bytes(problem, height, columns) +
         slab_bytes(problem, rows % height, columns);
}

/// The most of `size` that falls to one of `parts`, when tiles are dealt out in turn.
Index largest_share(Index size, Index tile, Index parts) {
  return std::min(ceil_div(ceil_div(size, tile), parts) * tile, size);
}

}  // namespace

Index largest_slab(const Problem& problem, const Plan& plan) {
  if (problem.is_columnar()) return slab_bytes(problem, problem.m, plan.tile_n);
  const auto either_way = [&](Index rows, Index columns) {
    return std::max(slab_bytes(problem, rows, columns), slab_bytes(problem, columns, rows));
  };
  return std::max({either_way(plan.tile_m, plan.tile_k), either_way(plan.tile_k, plan.tile_n),
                   either_way(plan.tile_m, plan.tile_n)});
}

Index gpu_bytes_in_core(const Problem& problem, const Plan& plan) {
  auto [routine, precision, m, n, k] = problem;
  // Every GPU reads every panel.
  if (problem.is_columnar())
    return plan.gpu_pivot_bytes + plan.emulation.gpu_bytes + slab_bytes(problem, m, n + k);
  if (plan.has_owners() && routine == Routine::gemm) {
    m = largest_share(m, plan.tile_m, plan.gpu_rows);
    n = largest_share(n, plan.tile_n, plan.gpu_columns);
  }
  const auto either_way = [&](Index rows, Index height, Index columns, Index width) {
    return std::max(grid_bytes(problem, rows, height, columns),
                    grid_bytes(problem, columns, width, rows));
  };
  return either_way(m, plan.tile_m, k, plan.tile_k) + either_way(k, plan.tile_k, n, plan.tile_n) +
         grid_bytes(problem, m, plan.tile_m, n) + plan.emulation.gpu_bytes;
}

bool fit_grain_to_gpu_memory(Plan& plan, const Problem& problem, std::optional<Index> asked_tile) {
  const bool is_product = !problem.is_columnar();
  const auto slabs_that_fit = [&] {
    return (plan.gpu_capacity - plan.gpu_pivot_bytes) / largest_slab(problem, plan);
  };
  const Index comfortable = is_product ? 64 : 14;
  Index edge = is_product
                   ? std::lround(std::sqrt(largest_slab(problem, plan) / problem.precision.bytes))
                   : plan.tile_n;
  while (!asked_tile && slabs_that_fit() < comfortable && edge / 2 >= smallest_streamed_tile)
    cut(plan, problem, edge /= 2);
  const Index slabs = slabs_that_fit();
  if (slabs < fewest_cells || count_tiles(problem, plan) > most_tiles) return false;
  plan.gpu_cell = largest_slab(problem, plan);

  if (is_product) {
    // A block of c stays, beside three steps' worth of a and b: block^2 + 6 block <= slabs.
    const Index largest = std::max<Index>(std::sqrt(slabs + 9.0) - 3, 1);
    const Index tiles =
        std::max(ceil_div(problem.m, plan.tile_m), ceil_div(problem.n, plan.tile_n));
    plan.corner = plan.block = ceil_div(tiles, ceil_div(tiles, largest));
  } else {
    // The rest holds the panels that stream past the band.
    plan.band = slabs - 4;
  }
  return true;
}

}  // namespace tessera::runtime
