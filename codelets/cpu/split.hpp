#pragma once

#include <algorithm>

#include "runtime/shared_work.hpp"
#include "runtime/task.hpp"

namespace tessera::cpu {

/// Runs part(first, count) over `size` rows or columns, on several cores if the kernel may ask for
/// them and its cost, in multiply-adds, repays the hand-over.
void split(Cores cores, Index size, double cost, auto part) {
  constexpr double cheapest_part = 150e3;
  constexpr Index vector_length = 8;
  const Index parts = cores.count == 1 ? 1 : std::min<double>(cores.count, cost / cheapest_part);
  if (parts <= 1) return part(0, size);
  const Index length = round_up(ceil_div(size, parts), vector_length);
  runtime::share(ceil_div(size, length),
                 [&](Index i) { part(i * length, std::min(length, size - i * length)); });
}

}  // namespace tessera::cpu
