#pragma once

#include <span>

#include "runtime/tile_grid.hpp"

namespace tessera {

/// The row swaps of an LU factorization, as one small tile a step. A tile holds LAPACK's `info`
/// and then its `ipiv`, both counting from 1 at the first row of that step's panel.
class Pivots {
 public:
  /// For a factorization to fill.
  Pivots(runtime::Graph& graph, Index count);
  Pivots(runtime::Graph& graph, std::span<const Index> ipiv);

  [[nodiscard]] Tiles<Index> operator[](Index step) const { return steps_[step]; }

  /// Waits for the factorization's last panel. Fills in LAPACK's `ipiv` and returns its `info`.
  [[nodiscard]] Index collect(std::span<Index> ipiv) const;

  template <class I>
  static std::span<I> ipiv_in(MatrixView<I> tile) {
    return {tile.data + 1, static_cast<std::size_t>(tile.rows - 1)};
  }

 private:
  Index width_;
  MatrixView<Index> home_;
  std::vector<Tiles<Index>> steps_;
};

}  // namespace tessera
