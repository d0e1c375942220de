#include "runtime/planner/grain.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "runtime/planner/forecast.hpp"

namespace tessera::runtime {
namespace {

/// The edge that cuts `size` into equal tiles of about `edge`, in multiples that kernels like.
Index even_edge(Index size, double edge, Index multiple) {
  const Index count = std::max<Index>(std::llround(size / edge), 1);
  return std::min(round_up(ceil_div(size, count), multiple), size);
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
  if (problem.routine == Routine::posv) plan.tile_k = plan.tile_m;
}

void cut_lu(Plan& plan, const Problem& problem, Index tile) {
  plan.tile_m = plan.tile_n = plan.tile_k = std::min(tile, widest_lu_tile);
  plan.band = ceil_div(std::max(problem.n, problem.k), plan.tile_n);
  plan.gpu_pivot_bytes = Slab::gpu_pitch(std::min(problem.m, problem.n) * sizeof(Index));
}

/// The width at which cores keep up with the chain of panels.
Index lu_tile_for_cores(const Plan& plan, const Problem& problem) {
  const Index size = std::min(problem.m, problem.n);
  if (plan.placement != Placement::cpu)
    return std::clamp<Index>(round_up(size / 24, 128), 128, 512);
  if (!problem.factors()) return 256;
  return std::clamp<Index>(round_up(size / (2 * plan.crew.computing_cpus), 32), 96, 256);
}

/// Several tiles of the output for each core; and more where they have to wait for each other.
Index edge_for_cores(const Plan& plan, const Problem& problem) {
  const double tiles = plan.crew.computing_cpus * (problem.factors() ? 16.0 : 6.0);
  return std::clamp<Index>(std::sqrt(problem.elements_written() / tiles), 128,
                           problem.factors() ? 512 : 1024);
}

/// Large tiles make efficient tasks, and small ones a short critical path.
Index fastest_edge(Plan& plan, const Problem& problem, const Models& models) {
  std::pair<double, Index> best{INFINITY, 0};
  for (Index edge = problem.is_product() ? 4096 : widest_lu_tile; edge >= 256; edge /= 2) {
    cut(plan, problem, edge);
    const double seconds = forecast(problem, plan, models);
    if (seconds > 1.5 * best.first) break;
    best = std::min(best, {seconds, edge});
  }
  return best.second;
}

/// A product too small to feed itself is bound by the bus anyway, and does best to finish tiles
/// early so that they can go home.
void choose_corner(Plan& plan, const Problem& problem, const Models& models) {
  const double reach = self_feeding_edge(plan, problem, models);
  const double size =
      std::sqrt((1.0 * problem.m * problem.n + 1.0 * problem.k * (problem.m + problem.n)) / 3);
  if (size > 0.8 * reach)
    plan.corner =
        round_up(ceil_div(std::min(0.75 * size, reach), std::max(plan.tile_m, plan.tile_n)),
                 std::max(plan.gpu_rows, plan.gpu_columns));
}

void choose_product_grain(Plan& plan, const Problem& problem, std::optional<Index> asked_tile,
                          const Models& models) {
  if (asked_tile)
    plan.tile_m = plan.tile_n = plan.tile_k =
        std::min(*asked_tile, std::max({problem.m, problem.n, problem.k}));
  else if (plan.placement == Placement::cpu && problem.routine == Routine::gemm)
    cut_product_for_cores(plan, problem);
  else if (plan.placement == Placement::cpu)
    cut(plan, problem, edge_for_cores(plan, problem));
  else
    cut(plan, problem, fastest_edge(plan, problem, models));
  if (plan.gpus() > 0) choose_corner(plan, problem, models);
}

void choose_lu_grain(Plan& plan, const Problem& problem, std::optional<Index> asked_tile,
                     const Models& models) {
  if (asked_tile) return cut(plan, problem, *asked_tile);
  Index tile = plan.opens_gpus_to(Role::panel) ? fastest_edge(plan, problem, models)
                                               : lu_tile_for_cores(plan, problem);
  for (cut(plan, problem, tile);
       tile < widest_lu_tile && count_tiles(problem, plan) > most_tiles / 8;)
    cut(plan, problem, tile *= 2);
}

}  // namespace

void choose_grain(Plan& plan, const Problem& problem, std::optional<Index> asked_tile,
                  const Models& models) {
  (problem.is_columnar() ? choose_lu_grain : choose_product_grain)(plan, problem, asked_tile,
                                                                   models);
  if (asked_tile) refuse_too_many_tiles(*asked_tile, count_tiles(problem, plan));
}

double self_feeding_edge(const Plan& plan, const Problem& problem, const Models& models) {
  const Precision precision = problem.precision;
  const double fmas_per_element = plan.gpus() * models.device(0).flops(precision) /
                                  precision.flops_per_fma * precision.bytes *
                                  models.seconds(Cost::upload);
  return std::max(3 * fmas_per_element, 1.0);
}

void refuse_too_many_tiles(Index tile, Index count) {
  if (count > most_tiles)
    throw std::invalid_argument("tile: " + std::to_string(tile) + " makes " +
                                std::to_string(count) + " tiles, and the limit is " +
                                std::to_string(most_tiles));
}

void cut(Plan& plan, const Problem& problem, Index edge) {
  (problem.is_columnar() ? cut_lu : cut_product)(plan, problem, edge);
}

Index count_tiles(const Problem& problem, const Plan& plan) {
  const auto grid = [](Index rows, Index height, Index columns, Index width) {
    return ceil_div(rows, height) * ceil_div(columns, width);
  };
  return grid(problem.m, plan.tile_m, problem.n, plan.tile_n) +
         grid(problem.m, plan.tile_m, problem.k, plan.tile_k) +
         (!problem.is_columnar() ? grid(problem.k, plan.tile_k, problem.n, plan.tile_n) : 0);
}

}  // namespace tessera::runtime
