/// LU's elimination on plain matrices, for the tasks and for the kernels that factor a panel.
#pragma once

#include "codelets/kernels.hpp"

namespace tessera {

/// Given `count` factored columns at the left of `panel`, and b with their row swaps applied:
/// solves for b's top rows, and subtracts their multiples from the rest.
template <Scalar T>
void eliminate(auto& device, Input<T> panel, Index count, MatrixView<T> b) {
  const MatrixView<T> top = b.row_range(0, count);
  const Index below = b.rows - count;
  trsm(device, Factor::unit_lower, Op::none, panel, top);
  if (below > 0)
    gemm(device, Op::none, Op::none, T(-1), panel.block(count, 0, below, count), top, T(1),
         b.row_range(count, below));
}

/// b = L^-1 b by halves, so that nearly all the work is in products. solve_leaf(l, b) takes the
/// triangles of at most `leaf` rows.
template <Scalar T>
void solve_unit_lower_by_halves(auto& device, Input<T> l, MatrixView<T> b, Index leaf,
                                auto solve_leaf) {
  if (b.rows <= leaf) return solve_leaf(l, b);
  const Index upper = round_up(b.rows / 2, leaf);
  const Index lower = b.rows - upper;
  solve_unit_lower_by_halves(device, l, b.row_range(0, upper), leaf, solve_leaf);
  gemm(device, Op::none, Op::none, T(-1), l.block(upper, 0, lower, upper), b.row_range(0, upper),
       T(1), b.row_range(upper, lower));
  solve_unit_lower_by_halves(device, l.block(upper, upper, lower, lower), b.row_range(upper, lower),
                             leaf, solve_leaf);
}

}  // namespace tessera
