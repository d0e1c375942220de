#pragma once

#include <algorithm>

#include "runtime/knob.hpp"
#include "runtime/shared_work.hpp"
#include "runtime/task.hpp"

namespace tessera::cpu {

/// Runs part(first, count) over `size` rows or columns, on several cores if some are idle
/// and its cost, in multiply-adds, repays the hand-over.
void split(Cores cores, Index size, double cost, auto part) {
  const double cheapest_part = cores.may_borrow ? knob("PART", 500) * 1e3 : 1;
  constexpr Index vector_length = 8;
  const Index parts = cores.may_borrow ? std::min(1.0 + runtime::idle_workers(), cost / cheapest_part) : 1;
  if (parts <= 1) return part(0, size);
  const Index length = round_up(ceil_div(size, parts), vector_length);
  runtime::share(ceil_div(size, length),
                 [&](Index i) { part(i * length, std::min(length, size - i * length)); });
}

}  // namespace tessera::cpu
