/// Whether a call's products should be built from 8-bit ones, and at what grain.
#pragma once

#include <tessera/problem.hpp>

#include "runtime/models/models.hpp"
#include "runtime/planner/plan.hpp"

namespace tessera::runtime {

/// By the kind and size of the call alone.
bool may_emulate(const Problem& problem, Emulation setting);

struct EmulatedPlan {
  Plan plan;
  double seconds;  ///< If the guard accepts all the data. Zero if it is forced.
};

/// The fastest variant of a native plan that fits in `gpu_capacity`, if it gains clearly and loses
/// little on data that the guard rejects. A plan with residents keeps its tiles, and needs room for
/// the scratch alone.
std::optional<EmulatedPlan> with_emulation(const Plan& native, const Problem& problem,
                                           const Options& options, Index gpu_capacity,
                                           const Models& models);

}  // namespace tessera::runtime
