#include "algorithms/algorithms.hpp"
#include "codelets/advance_panel.hpp"
#include "codelets/emulation/emulator.hpp"
#include "codelets/spread/update_column.hpp"

namespace tessera::algorithms {
namespace {

/// The priority of step k's work on block column j. Early steps come first, so that rows finish and
/// no core runs out of columns. GPUs favour near columns too, so that the next panels need not
/// wait.
Priority lookahead(const runtime::Plan& plan, Index k, Index j) {
  return {.rank = static_cast<int>(-k - (plan.has_owners() ? std::max(j, k) : 0)),
          .critical = j == k || j == k + 1};
}

/// Factors block columns [first, end), which have had the steps before `start`, given the panels on
/// their left. With `by_rows`, each step's swaps also go to the left, and so its block row is
/// final.
template <Scalar T, template <class> class Grid>
void factor_band(const Grid<T>& a, const Grid<Index>& pivots, Index start, Index first, Index end,
                 bool by_rows) {
  if (first == start)
    codelets::factor_panel(a.column(start).from(start), pivots(start, 0),
                           lookahead(a.plan(), start, start));
  for (Index k = start; k < std::min(end, a.diagonal_tiles()); ++k) {
    const auto panel = a.column(k).from(k);
    if (k >= first) (by_rows ? a(k, k) : panel).finished();

    for (Index j = std::max(first, k + 1); j < end; ++j) {
      const auto column = a.column(j).from(k);
      if (j == k + 1 && j < a.diagonal_tiles())
        codelets::advance_panel(panel, pivots(k, 0), column, pivots(j, 0),
                                lookahead(a.plan(), k, j));
      else
        codelets::update_column(panel, pivots(k, 0), column, lookahead(a.plan(), k, j));
      a(k, j).finished();
    }
    for (Index j = 0; j < k && by_rows; ++j) {
      codelets::swap_rows(Direction::forward, pivots(k, 0), a.column(j).from(k),
                          lookahead(a.plan(), k, j));
      a(k, j).finished();
    }
  }
}

/// Takes the plan's first steps a stretch at a time, so that one long product updates each tile.
template <Scalar T>
void factor_in_stretches(const TileGrid<T>& a, const TileGrid<Index>& pivots) {
  const emulation::Layout& layout = a.plan().emulation;
  codelets::Emulator<T> emulator(Op::none, Op::none, T(-1), a, a);
  for (Index first = 0; first < layout.steps; first += layout.stretch) {
    const Index end = first + layout.stretch;
    factor_band(a, pivots, first, first, end, true);
    for (Index j = end; j < a.tile_columns(); ++j) {
      const Priority priority{.rank = lookahead(a.plan(), first, j).rank};
      codelets::swap_rows(Direction::forward, pivots.column(0).until(end).from(first),
                          a.column(j).from(first), priority);
      for (Index k = first; k < end; ++k) {
        codelets::solve_triangle(l_factor(), T(1), a(k, k), a(k, j), priority);
        codelets::multiply(Op::none, Op::none, T(-1), a.column(k).until(end).from(k + 1), a(k, j),
                           T(1), a.column(j).until(end).from(k + 1), priority);
        a(k, j).finished();
      }
      for (Index i = end; i < a.tile_rows(); ++i)
        emulator.multiply(i, j, first, end, T(1), a(i, j), priority);
    }
  }
}

}  // namespace

template <Scalar T, template <class> class Grid>
void getrf(const Grid<T>& a, const Grid<Index>& pivots) {
  const Index steps = a.diagonal_tiles();
  const Index band = a.plan().band;
  // Swapping early lets rows leave a GPU while it works, and hides the messages between ranks. A
  // later band, though, needs each panel in its own step's order, and the host is faster with one
  // pass over each column.
  const bool by_rows = (a.plan().has_owners() || a.plan().is_spread || a.plan().emulates()) &&
                       band >= a.tile_columns();

  if constexpr (codelets::may_emulate<Grid<T>>) factor_in_stretches(a, pivots);
  const Index start = a.plan().emulation.steps;
  for (Index first = start; first < a.tile_columns(); first += band)
    factor_band(a, pivots, start, first, std::min(first + band, a.tile_columns()), by_rows);
  pivots.column(0).finished();

  for (Index j = 0; j < steps; ++j) {
    const auto below = a.column(j).from(by_rows ? steps : j + 1);
    if (!by_rows)
      codelets::swap_rows(Direction::forward, pivots.column(0).from(j + 1), below,
                          lookahead(a.plan(), steps, j));
    below.finished();
  }
}

TESSERA_INSTANTIATE(getrf, TileGrid);
TESSERA_INSTANTIATE(getrf, SpreadGrid);

}  // namespace tessera::algorithms
