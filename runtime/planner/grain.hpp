/// The planner's choice of tile sizes.
#pragma once

#include <tessera/problem.hpp>

#include "runtime/models/models.hpp"
#include "runtime/planner/plan.hpp"

namespace tessera::runtime {

/// Each takes a few kilobytes of StarPU's bookkeeping.
constexpr Index most_tiles = 250'000;

/// Sets the grain that suits the plan's placement and crew, if everything fits in GPU memory.
void choose_grain(Plan& plan, const Problem& problem, std::optional<Index> asked_tile,
                  const Models& models);

/// Sets tiles of about this edge, for GPUs.
void cut(Plan& plan, const Problem& problem, Index edge);

/// Of a cube of terms that has work enough to hide the uploads that extend it.
double self_feeding_edge(const Plan& plan, const Problem& problem, const Models& models);

void refuse_too_many_tiles(Index tile, Index count);
Index count_tiles(const Problem& problem, const Plan& plan);

}  // namespace tessera::runtime
