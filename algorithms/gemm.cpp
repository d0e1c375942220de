#include "algorithms/algorithms.hpp"
#include "algorithms/product_order.hpp"
#include "codelets/emulation/emulator.hpp"
#include "codelets/spread/multiply.hpp"

namespace tessera::algorithms {
namespace {

/// Takes each block of c through one stretch after another. The corner's first stretch is native.
template <Scalar T>
void emulate(codelets::Emulator<T> emulator, Index k, T beta, const TileGrid<T>& c, auto add_term) {
  const runtime::Plan& plan = c.plan();
  const auto compute_block = [&](Index top, Index left) {
    const Index m = std::min(plan.block, c.tile_rows() - top);
    const Index n = std::min(plan.block, c.tile_columns() - left);
    for (Index first = 0; first < k; first += plan.emulation.stretch) {
      const Index end = std::min(first + plan.emulation.stretch, k);
      const Index corner = top + left + first == 0 ? plan.corner : 0;
      grow_box(std::min(corner, m), std::min(corner, n), end, [&](Index i, Index j, Index l) {
        add_term(i, j, l, l == 0 ? beta : T(1), Priority{});
      });
      grow_box(m, n, 1, [&](Index i, Index j, Index) {
        const Tiles<T> tile = c(top + i, left + j);
        if (std::max(i, j) >= corner)
          emulator.multiply(top + i, left + j, first, end, first == 0 ? beta : T(1), tile);
        if (end == k) tile.finished();
      });
    }
  };
  grow_box(ceil_div(c.tile_rows(), plan.block), ceil_div(c.tile_columns(), plan.block), 1,
           [&](Index i, Index j, Index) { compute_block(i * plan.block, j * plan.block); });
}

}  // namespace

template <Scalar T, template <class> class Grid>
void gemm(Op op_a, Op op_b, T alpha, const InputGrid<T, Grid>& a, const InputGrid<T, Grid>& b,
          T beta, const Grid<T>& c) {
  const Index k = under(op_a, a.tile_rows(), a.tile_columns()).second;
  const auto add_to_column = [&](Index j, Index l) {
    codelets::multiply(op_a, op_b, alpha, a.column(l), b.under(op_b, l, j), l == 0 ? beta : T(1),
                       c.column(j));
    if (l == k - 1) c.column(j).finished();
  };
  const auto add_to_tile = [&](Index i, Index j, Index l, T factor, Priority priority) {
    codelets::multiply(op_a, op_b, alpha, a.under(op_a, i, l), b.under(op_b, l, j), factor, c(i, j),
                       priority);
  };
  if constexpr (codelets::may_emulate<Grid<T>>)
    if (c.plan().emulates()) return emulate({op_a, op_b, alpha, a, b}, k, beta, c, add_to_tile);
  if (c.plan().has_residents && c.plan().has_owners() && op_a == Op::none) {
    // With no uploads to hide, larger tasks are faster.
    for (Index j = 0; j < c.tile_columns(); ++j)
      for (Index l = 0; l < k; ++l) add_to_column(j, l);
    return;
  }
  if (c.plan().is_spread && op_a == Op::none) {
    // A rank has room for few of the others' columns, so it does all its work on each at once.
    for (Index l = 0; l < k; ++l)
      for (Index j = 0; j < c.tile_columns(); ++j) add_to_column(j, l);
    return;
  }
  for_each_term(c, {}, k, beta, add_to_tile);
}

TESSERA_INSTANTIATE(gemm, TileGrid);
TESSERA_INSTANTIATE(gemm, SpreadGrid);

}  // namespace tessera::algorithms
