#include "algorithms/algorithms.hpp"
#include "codelets/advance_panel.hpp"
#include "runtime/knob.hpp"

namespace tessera::algorithms {
namespace {

/// The priority of step k's work on block column j. Early steps come first so that rows finish, and
/// near columns so that the next panels need not wait.
Priority lookahead(Index k, Index j) {
  const int wk = knob("WK", 1), wj = knob("WJ", 1), depth = knob("DEPTH", 1);
  return {.rank = static_cast<int>(-wk * k - wj * std::max(j, k)), .critical = j >= k && j <= k + depth};
}

/// Factors block columns [first, end), given the panels on their left.
template <Scalar T>
void factor_band(const TileGrid<T>& a, const Pivots& pivots, Index first, Index end) {
  const bool is_whole = first == 0 && end == a.tile_columns();
  const auto panel_finished = [&](Index k) {
    pivots[k].finished();
    (is_whole ? a(k, k) : a.column(k).from(k)).finished();
  };
  if (first == 0) {
    codelets::factor_panel(a.column(0), pivots[0], lookahead(0, 0));
    panel_finished(0);
  }
  for (Index k = 0; k < std::min(end, a.diagonal_tiles()); ++k) {
    const Tiles<T> panel = a.column(k).from(k);
    for (Index j = std::max(first, k + 1); j < end; ++j) {
      const Tiles<T> column = a.column(j).from(k);
      if (j == k + 1 && j < a.diagonal_tiles()) {
        codelets::advance_panel(panel, pivots[k], column, pivots[j], lookahead(k, j));
        panel_finished(j);
      } else {
        codelets::update_column(panel, pivots[k], column, lookahead(k, j));
      }
      a(k, j).finished();
    }
    for (Index j = 0; j < k && is_whole && !knob("NOLEFT", 0); ++j) {
      codelets::swap_rows(Direction::forward, pivots[k], a.column(j).from(k), lookahead(k, j));
      a(k, j).finished();
    }
  }
}

}  // namespace

template <Scalar T>
void getrf(const TileGrid<T>& a, const Pivots& pivots) {
  const Index band = a.plan().band;
  for (Index first = 0; first < a.tile_columns(); first += band)
    factor_band(a, pivots, first, std::min(first + band, a.tile_columns()));

  // With several bands, a panel had to keep its own step's row order until the last had used it.
  for (Index j = 0; j < a.diagonal_tiles() && band < a.tile_columns(); ++j) {
    for (Index k = j + 1; k < a.diagonal_tiles(); ++k)
      codelets::swap_rows(Direction::forward, pivots[k], a.column(j).from(k), lookahead(k, j));
    a.column(j).from(j + 1).finished();
  }
  // A tall matrix has rows below the last step's.
  for (Index j = 0; j < a.diagonal_tiles(); ++j) a.column(j).from(a.diagonal_tiles()).finished();
}

TESSERA_INSTANTIATE(getrf);

}  // namespace tessera::algorithms
