#pragma once

#include "codelets/pivots.hpp"
#include "codelets/submit.hpp"

namespace tessera::codelets {

/// Applies one step's swaps to a block column, given from that step's row down.
template <Scalar T>
void swap_rows(Direction direction, InputTiles<Index> pivots, Tiles<T> column, Priority priority) {
  submit(
      {"laswp", precision<T>, Role::update, 0, priority},
      [=](auto& device, auto pivots, auto column) {
        laswp(device, direction, Pivots::ipiv_in(pivots), column);
      },
      pivots, column);
}

}  // namespace tessera::codelets
