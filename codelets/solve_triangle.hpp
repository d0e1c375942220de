#pragma once

#include "codelets/submit.hpp"

namespace tessera::codelets {

/// b = op(factor)^-1 b, for one of the factors in a diagonal tile.
template <Scalar T>
void solve_triangle(Factor factor, Op op, InputTiles<T> lu, Tiles<T> b, Priority priority) {
  submit(
      {"trsm", precision<T>, Role::update, 0.5 * b.rows() * b.rows() * b.columns(), priority},
      [=](auto& device, auto lu, auto b) { trsm(device, factor, op, lu, b); }, lu, b);
}

}  // namespace tessera::codelets
