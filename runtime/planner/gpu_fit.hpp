/// How much GPU memory a plan needs, and how it makes do with less.
#pragma once

#include <tessera/problem.hpp>

#include "runtime/planner/plan.hpp"

namespace tessera::runtime {

/// In bytes.
Index largest_slab(const Problem& problem, const Plan& plan);

/// The memory on each GPU in which the plan would never have to evict a tile.
Index gpu_bytes_in_core(const Problem& problem, const Plan& plan);

/// Changes the grain so that the problem streams through plan.gpu_capacity, if it can.
bool fit_grain_to_gpu_memory(Plan& plan, const Problem& problem, std::optional<Index> asked_tile);

}  // namespace tessera::runtime
