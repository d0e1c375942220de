#pragma once

#include <algorithm>

#include "codelets/forms.hpp"
#include "runtime/shared_work.hpp"

namespace tessera::cpu {

/// Runs part(first, count) over `size` rows or columns. It offers parts to other cores if its cost,
/// in multiply-adds, repays that, and either they are idle or the task is on the critical path.
void split(Cores cores, Index size, double cost, auto part) {
  if (cores.count == 1) return part(0, size);
  if (!cores.critical) runtime::help_with_shared_work();

  constexpr Index critical_parts = 8;
  constexpr Index vector_length = 8;
  const Index willing =
      std::max<Index>(1 + runtime::idle_workers(), cores.critical ? critical_parts : 1);
  const Index parts =
      std::min<double>({1.0 * willing, 1.0 * cores.count, cost / cores.cheapest_part});
  if (parts <= 1) return part(0, size);
  const Index length = round_up(ceil_div(size, parts), vector_length);
  runtime::share(ceil_div(size, length),
                 [&](Index i) { part(i * length, std::min(length, size - i * length)); });
}

/// For a product with a square factor on `side`, whose columns, or from the right rows, are
/// independent. Runs work(part), where part(x) is those of any matrix shaped like b.
void split_vectors(Cores cores, Side side, const auto& b, auto work) {
  const double cost = 1.0 * order_beside(side, b) * b.rows * b.columns;
  split(cores, order_beside(opposite(side), b), cost, [&](Index first, Index count) {
    work([&](auto x) {
      return side == Side::left ? x.column_range(first, count) : x.row_range(first, count);
    });
  });
}

}  // namespace tessera::cpu
