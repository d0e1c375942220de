#pragma once

#include "codelets/kernels.hpp"

namespace tessera {

/// trsm by halves, so that nearly all the work is in products. solve_leaf(lu, b) takes the
/// triangles of at most `leaf` rows.
template <Scalar T>
void solve_by_halves(auto& device, Factor factor, Op op, Input<T> lu, MatrixView<T> b, Index leaf,
                     auto solve_leaf) {
  if (b.rows <= leaf) return solve_leaf(lu, b);
  struct Half {
    Index first;
    Index count;
  };
  const Half top{0, round_up(b.rows / 2, leaf)};
  const Half bottom{top.count, b.rows - top.count};
  const auto rows = [&](Half half) { return b.row_range(half.first, half.count); };
  const auto block = [&](Half i, Half j) { return lu.block(i.first, j.first, i.count, j.count); };

  const auto [early, late] =
      solves_downwards(factor, op) ? std::pair(top, bottom) : std::pair(bottom, top);
  solve_by_halves(device, factor, op, block(early, early), rows(early), leaf, solve_leaf);
  gemm(device, op, Op::none, T(-1), op == Op::none ? block(late, early) : block(early, late),
       rows(early), T(1), rows(late));
  solve_by_halves(device, factor, op, block(late, late), rows(late), leaf, solve_leaf);
}

}  // namespace tessera
