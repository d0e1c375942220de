#include "algorithms/algorithms.hpp"
#include "codelets/multiply.hpp"
#include "codelets/solve_triangle.hpp"
#include "codelets/swap_rows.hpp"

namespace tessera::algorithms {
namespace {

template <Scalar T>
void solve_with(Factor factor, Op op, const InputGrid<T>& lu, std::span<const Tiles<T>> band,
                Priority priority) {
  const bool lower = factor == Factor::unit_lower;
  const auto step = [&](Index k, const Tiles<T>& b) {
    const auto off_diagonal = [&](auto column) {
      return lower ? column.from(k + 1) : column.until(k);
    };
    const Tiles<T> x = b.from(k).until(1);
    if (op != Op::none)
      codelets::multiply(op, Op::none, T(-1), off_diagonal(lu.column(k)), off_diagonal(b), T(1), x,
                         priority);
    codelets::solve_triangle(factor, op, lu(k, k), x, priority);
    if (op == Op::none)
      codelets::multiply(op, Op::none, T(-1), off_diagonal(lu.column(k)), x, T(1), off_diagonal(b),
                         priority);
    if (op == Op::none && !lower) x.finished();
  };
  const bool downwards = solves_downwards(factor, op);
  for (Index i = 0; i < lu.tile_rows(); ++i)
    for (const Tiles<T>& b : band) step(downwards ? i : lu.tile_rows() - 1 - i, b);
}

}  // namespace

template <Scalar T>
void getrs(Op op, const InputGrid<T>& lu, const InputGrid<Index>& pivots, const TileGrid<T>& b) {
  // Each block column is one chain of tasks, so a single one is all critical path.
  const Priority priority{.critical = b.tile_columns() == 1};

  // Column by column, so that the first are on their way home while the last arrive; but factors
  // that have to stream through a GPU serve as many columns as it holds.
  const Index width = b.plan().streams() ? b.plan().band : 1;

  for (Index first = 0; first < b.tile_columns(); first += width) {
    std::vector<Tiles<T>> band;
    for (Index j = first; j < std::min(first + width, b.tile_columns()); ++j)
      band.push_back(b.column(j));
    const auto swap_all = [&](Direction direction) {
      for (const Tiles<T>& column : band)
        codelets::swap_rows(direction, pivots.column(0), column, priority);
    };

    if (op == Op::none) {
      swap_all(Direction::forward);
      solve_with<T>(Factor::unit_lower, op, lu, band, priority);
      solve_with<T>(Factor::upper, op, lu, band, priority);
    } else {
      solve_with<T>(Factor::upper, op, lu, band, priority);
      solve_with<T>(Factor::unit_lower, op, lu, band, priority);
      swap_all(Direction::backward);
      for (const Tiles<T>& column : band) column.finished();
    }
  }
}

TESSERA_INSTANTIATE(getrs);

}  // namespace tessera::algorithms
