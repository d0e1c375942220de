#include "runtime/grain.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace tessera::runtime {
namespace {

/// Each takes a few kilobytes of StarPU's bookkeeping.
constexpr Index most_tiles = 250'000;
constexpr Index smallest_streamed_tile = 64;
/// One task's operands, and room for the next one's to arrive.
constexpr Index fewest_cells = 6;

/// The edge that cuts `size` into equal tiles of about `edge`, in multiples that kernels like.
Index even_edge(Index size, double edge, Index multiple) {
  const Index count = std::max<Index>(std::llround(size / edge), 1);
  return std::min(round_up(ceil_div(size, count), multiple), size);
}

Index power_of_two_near(double value, Index low, Index high) {
  return std::clamp(Index{1} << std::lround(std::log2(std::max(value, 1.0))), low, high);
}

/// Each core takes whole sums for near-square blocks of c, which packs the least of a and b.
void cut_product_for_cores(Plan& plan, const Problem& problem) {
  const Index cores = plan.crew.computing_cpus;
  const double area = static_cast<double>(problem.m) * problem.n;
  const Index rounds = std::clamp<Index>(area / cores / (2048 * 2048), 1, 8);
  const Index blocks = cores * rounds;
  double least_packing = INFINITY;
  for (Index across = 1; across <= blocks; ++across) {
    if (blocks % across != 0) continue;
    const Index height = round_up(ceil_div(problem.m, blocks / across), 8);
    const Index width = ceil_div(problem.n, across);
    if (height + width < least_packing) {
      least_packing = height + width;
      plan.tile_m = height;
      plan.tile_n = width;
    }
  }
  plan.tile_k = problem.k;
}

void cut_product(Plan& plan, const Problem& problem, Index edge) {
  // Beside two short sides the third is cut longer, so that each copy stays worth its start.
  const auto cut = [&](Index size, Index other, Index another) {
    const double thickness = std::min(std::max(other, another), edge);
    return even_edge(size, std::min(edge * edge / thickness, 64.0 * KiB), 64);
  };
  plan.tile_m = cut(problem.m, problem.n, problem.k);
  plan.tile_n = cut(problem.n, problem.m, problem.k);
  plan.tile_k = cut(problem.k, problem.m, problem.n);
}

void choose_product_grain(Plan& plan, const Problem& problem) {
  if (plan.placement == Placement::cpu) return cut_product_for_cores(plan, problem);
  const double size = std::sqrt(problem.elements_read() / 3);
  const Index edge =
      plan.placement == Placement::hybrid
          ? power_of_two_near(size / 12, 128, 1024)
          : power_of_two_near(size / (size < 6000 ? 4 : 6), 512, size < 24000 ? 2048 : 4096);
  cut_product(plan, problem, edge);

  // A cube of this edge has work enough to hide the uploads that extend it. A smaller product is
  // bound by the bus anyway, and does best to finish tiles early so that they can go home.
  const double reach = 3072.0 * problem.precision.bytes / problem.precision.flops_per_fma;
  if (size > 0.8 * reach) plan.corner = ceil_div(std::min(0.75 * size, reach), edge);
}

/// Wide tiles make efficient products, and narrow ones a short critical path.
Index lu_tile(const Plan& plan, const Problem& problem) {
  const double size = std::min(problem.m, problem.n);
  if (plan.placement == Placement::gpu)
    return size > 24000 ? 2048 : power_of_two_near(size / 4, 512, 1024);
  if (plan.placement != Placement::cpu) return power_of_two_near(size / 24, 128, 512);
  if (!problem.factors()) return 256;
  return std::clamp<Index>(round_up(size / (2.0 * plan.crew.computing_cpus), 32), 96, 256);
}

void set_lu_tile(Plan& plan, const Problem& problem, Index tile) {
  plan.tile_m = plan.tile_n = plan.tile_k = std::min(tile, widest_lu_tile);
  plan.band = ceil_div(std::max(problem.n, problem.k), plan.tile_n);
  plan.gpu_pivot_bytes = Slab::gpu_pitch(std::min(problem.m, problem.n) * sizeof(Index));
}

Index count_tiles(const Problem& problem, const Plan& plan) {
  const auto grid = [](Index rows, Index height, Index columns, Index width) {
    return ceil_div(rows, height) * ceil_div(columns, width);
  };
  return grid(problem.m, plan.tile_m, problem.n, plan.tile_n) +
         grid(problem.m, plan.tile_m, problem.k, plan.tile_k) +
         (problem.routine == Routine::gemm ? grid(problem.k, plan.tile_k, problem.n, plan.tile_n)
                                           : 0);
}

Index slab_bytes(const Problem& problem, Index rows, Index columns) {
  return Slab::gpu_pitch(rows * problem.precision.bytes) * columns;
}

/// The bytes of a matrix whose slabs are `height` high.
Index grid_bytes(const Problem& problem, Index rows, Index height, Index columns) {
  return rows / height * slab_bytes(problem, height, columns) +
         slab_bytes(problem, rows % height, columns);
}

Index largest_slab(const Problem& problem, const Plan& plan) {
  if (problem.routine != Routine::gemm) return slab_bytes(problem, problem.m, plan.tile_n);
  const auto either_way = [&](Index rows, Index columns) {
    return std::max(slab_bytes(problem, rows, columns), slab_bytes(problem, columns, rows));
  };
  return std::max({either_way(plan.tile_m, plan.tile_k), either_way(plan.tile_k, plan.tile_n),
                   either_way(plan.tile_m, plan.tile_n)});
}

}  // namespace

void choose_grain(Plan& plan, const Problem& problem, std::optional<Index> asked_tile) {
  if (problem.routine != Routine::gemm) {
    Index tile = asked_tile.value_or(lu_tile(plan, problem));
    for (set_lu_tile(plan, problem, tile);
         !asked_tile && tile < widest_lu_tile && count_tiles(problem, plan) > most_tiles / 8;)
      set_lu_tile(plan, problem, tile *= 2);
  } else if (asked_tile) {
    plan.tile_m = plan.tile_n = plan.tile_k =
        std::min(*asked_tile, std::max({problem.m, problem.n, problem.k}));
  } else {
    choose_product_grain(plan, problem);
  }
  if (asked_tile && count_tiles(problem, plan) > most_tiles)
    throw std::invalid_argument("tile: " + std::to_string(*asked_tile) + " makes " +
                                std::to_string(count_tiles(problem, plan)) +
                                " tiles, and the limit is " + std::to_string(most_tiles));
}

Index gpu_bytes_in_core(const Problem& problem, const Plan& plan) {
  const auto [routine, precision, m, n, k] = problem;
  if (routine != Routine::gemm) return plan.gpu_pivot_bytes + slab_bytes(problem, m, n + k);
  const auto either_way = [&](Index rows, Index height, Index columns, Index width) {
    return std::max(grid_bytes(problem, rows, height, columns),
                    grid_bytes(problem, columns, width, rows));
  };
  return either_way(m, plan.tile_m, k, plan.tile_k) + either_way(k, plan.tile_k, n, plan.tile_n) +
         grid_bytes(problem, m, plan.tile_m, n);
}

bool fit_grain_to_gpu_memory(Plan& plan, const Problem& problem, std::optional<Index> asked_tile) {
  const bool is_product = problem.routine == Routine::gemm;
  const auto slabs_that_fit = [&] {
    return (plan.gpu_capacity - plan.gpu_pivot_bytes) / largest_slab(problem, plan);
  };
  const Index comfortable = is_product ? 64 : 14;
  Index edge = is_product
                   ? power_of_two_near(
                         std::sqrt(largest_slab(problem, plan) / problem.precision.bytes), 1, 4096)
                   : plan.tile_n;
  while (!asked_tile && slabs_that_fit() < comfortable && edge / 2 >= smallest_streamed_tile) {
    edge /= 2;
    is_product ? cut_product(plan, problem, edge) : set_lu_tile(plan, problem, edge);
  }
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
