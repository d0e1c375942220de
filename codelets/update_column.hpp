#pragma once

#include "codelets/eliminate.hpp"
#include "codelets/multiply.hpp"
#include "codelets/solve_triangle.hpp"
#include "codelets/swap_rows.hpp"

namespace tessera::codelets {

/// Applies a factored panel to a block column on its right: swap, solve and multiply. They are one
/// task unless the plan keeps them on different devices.
template <Scalar T>
void update_column(InputTiles<T> panel, InputTiles<Index> pivots, Tiles<T> column,
                   Priority priority) {
  const runtime::Plan& plan = column.graph().plan();
  if (plan.opens_gpus_to(Role::update) != plan.opens_gpus_to(Role::product)) {
    swap_rows(Direction::forward, pivots, column, priority);
    solve_triangle(Factor::unit_lower, Op::none, panel.until(1), column.until(1), priority);
    multiply(Op::none, Op::none, T(-1), panel.from(1), column.until(1), T(1), column.from(1),
             priority);
    return;
  }
  const Index count = pivots.rows() - 1;
  const double fmas = (column.rows() - 0.5 * count) * count * column.columns();
  submit(
      {"update", precision<T>, Role::update, fmas, priority},
      [=](auto& device, auto panel, auto pivots, auto column) {
        laswp(device, Direction::forward, Pivots::ipiv_in(pivots), column);
        eliminate(device, panel, count, column);
      },
      panel, pivots, column);
}

}  // namespace tessera::codelets
