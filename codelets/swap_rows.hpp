#pragma once

#include "codelets/submit.hpp"

namespace tessera::codelets {

/// Applies swaps to a block column, given from the first swap's row down.
template <Scalar T>
void swap_rows(Direction direction, InputTiles<Index> pivots, Tiles<T> column, Priority priority) {
  if (pivots.empty()) return;
  submit(
      {"laswp", precision<T>, Role::update, 0, priority},
      [=, first = pivots.first_row()](auto& device, auto pivots, auto column) {
        laswp(device, direction, {pivots, first}, column);
      },
      pivots, column);
}

}  // namespace tessera::codelets
