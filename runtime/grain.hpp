/// The planner's choice of tile sizes, and of how much of a matrix to work on at a time.
#pragma once

#include "runtime/planner.hpp"

namespace tessera::runtime {

/// Sets the grain that suits the plan's placement and crew, if everything fits in GPU memory.
void choose_grain(Plan& plan, const Problem& problem, std::optional<Index> asked_tile);

/// The GPU memory in which the plan would never have to evict a tile.
Index gpu_bytes_in_core(const Problem& problem, const Plan& plan);

/// Changes the grain so that the problem streams through plan.gpu_capacity, if it can.
bool fit_grain_to_gpu_memory(Plan& plan, const Problem& problem, std::optional<Index> asked_tile);

}  // namespace tessera::runtime
