#pragma once

#include "codelets/kernels.hpp"

namespace tessera {

/// trsm by halves, so that nearly all the work is in products. solve_leaf(alpha, a, b) takes the
/// triangles of at most `leaf` rows.
template <Scalar T>
void solve_by_halves(auto& device, Triangle t, T alpha, Input<T> a, MatrixView<T> b, Index leaf,
                     auto solve_leaf) {
  const Index order = order_beside(t.side, b);
  if (order <= leaf) return solve_leaf(alpha, a, b);
  struct Half {
    Index first;
    Index count;
  };
  const Half top{0, round_up(order / 2, leaf)};
  const Half bottom{top.count, order - top.count};
  const auto part = [&](Half half) {
    return t.side == Side::left ? b.row_range(half.first, half.count)
                                : b.column_range(half.first, half.count);
  };
  const auto block = [&](Half i, Half j) { return a.block(i.first, j.first, i.count, j.count); };
  const Input<T> coupling = t.uplo == Uplo::lower ? block(bottom, top) : block(top, bottom);

  const auto [early, late] = t.solves_forwards() ? std::pair(top, bottom) : std::pair(bottom, top);
  solve_by_halves(device, t, alpha, block(early, early), part(early), leaf, solve_leaf);
  if (t.side == Side::left)
    gemm(device, t.op, Op::none, T(-1), coupling, part(early), alpha, part(late));
  else
    gemm(device, Op::none, t.op, T(-1), part(early), coupling, alpha, part(late));
  solve_by_halves(device, t, T(1), block(late, late), part(late), leaf, solve_leaf);
}

}  // namespace tessera
