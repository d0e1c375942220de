#pragma once

#include "codelets/factor_panel.hpp"
#include "codelets/update_column.hpp"

namespace tessera::codelets {

/// One step of LU's critical path: updates the block column beside a panel, then factors it. On a
/// GPU they are one task, so that the second's kernels are queued before the first's have ended.
template <Scalar T>
void advance_panel(InputTiles<T> panel, InputTiles<Index> pivots, Tiles<T> column,
                   Tiles<Index> next_pivots, Priority priority) {
  const Tiles<T> next_panel = column.from(1);
  if (column.graph().plan().opens_cpus_to(Role::panel)) {
    update_column(panel, pivots, column, priority);
    factor_panel(next_panel, next_pivots, priority);
    return;
  }
  const double fmas = update_fmas(pivots, column) + lu_fmas(next_panel.rows(), column.columns());
  submit(
      {"advance", precision<T>, Role::panel, fmas, priority},
      [height = next_panel.rows()](auto& device, auto panel, auto pivots, auto column, auto next) {
        swap_and_eliminate(device, panel, pivots, column);
        getrf(device, column.row_range(column.rows - height, height), Pivots::ipiv_in(next),
              next.data);
      },
      panel, pivots, column, next_pivots);
}

}  // namespace tessera::codelets
