/// Each runs a routine on random or given matrices and compares the outcome with LAPACK's.
#pragma once

#include <tessera/tessera.hpp>

#include "tests/library/guarded_matrix.hpp"

namespace tessera::test {

struct Sizes {
  Index m;
  Index n;
  Index k = 0;
};

template <Scalar T>
struct Oracle {
  static Report gemm(Op op_a, Op op_b, Sizes sizes, const Options& options);
  /// `a` becomes its factors.
  static Report getrf(GuardedMatrix<T>& a, const Options& options);
  static Report getrf(Sizes sizes, const Options& options);
  static Report getrs(Op op, Index n, Index right_hand_sides, const Options& options);
  static Report getri(Index n, const Options& options);
  static Report gesv(const GuardedMatrix<T>& a, Index right_hand_sides, const Options& options);
  static Report gesv(Index n, Index right_hand_sides, const Options& options);
};

}  // namespace tessera::test
