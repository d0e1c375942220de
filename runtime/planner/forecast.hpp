/// The time of a call at a given grain, from the models of its tasks.
#pragma once

#include <tessera/problem.hpp>

#include "runtime/models/models.hpp"
#include "runtime/planner/plan.hpp"

namespace tessera::runtime {

/// The least time in which the operands can reach the GPUs and the result come home.
double copying_seconds(const Problem& problem, const Models& models);

/// The time of two activities that hide each other, but least well when they are equally long.
double overlapped(double one, double other);

/// For a plan whose tasks all may run on GPUs. Good for comparing grains, and no more.
double forecast(const Problem& problem, const Plan& plan, const Models& models);

/// The same, but never faster than the GPUs' arithmetic, so that it compares with emulation.
double native_seconds(const Problem& problem, const Plan& plan, const Models& models);

/// For a plan that emulates, if the guard has the same to say of all the data.
struct Outlook {
  double accepted;
  double rejected;
};
Outlook forecast_emulation(const Problem& problem, const Plan& plan, double natively,
                           const Models& models);

}  // namespace tessera::runtime
