/// The routines as task graphs. They submit tasks and return.
#pragma once

#include "runtime/tile_grid.hpp"

namespace tessera::algorithms {

template <Scalar T>
void gemm(Op op_a, Op op_b, T alpha, const InputGrid<T>& a, const InputGrid<T>& b, T beta,
          const TileGrid<T>& c);

template <Scalar T>
void getrf(const TileGrid<T>& a, const TileGrid<Index>& pivots);

template <Scalar T>
void getrs(Op op, const InputGrid<T>& lu, const InputGrid<Index>& pivots, const TileGrid<T>& b);

}  // namespace tessera::algorithms
