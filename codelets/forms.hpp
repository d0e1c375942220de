/// The flags of BLAS's structured matrices, and what follows from them.
#pragma once

#include "runtime/devices.hpp"

namespace tessera {

/// A matrix that a kernel only reads. Its type follows from the kernel's output.
template <class T>
using Input = std::type_identity_t<MatrixView<const T>>;

/// The sizes of a matrix before or after `op`, given the others.
constexpr std::pair<Index, Index> under(Op op, Index rows, Index columns) {
  return op == Op::none ? std::pair(rows, columns) : std::pair(columns, rows);
}

constexpr Uplo opposite(Uplo uplo) { return uplo == Uplo::lower ? Uplo::upper : Uplo::lower; }
constexpr Side opposite(Side side) { return side == Side::left ? Side::right : Side::left; }

/// The order of the square factor that stands beside b.
Index order_beside(Side side, const auto& b) { return side == Side::left ? b.rows : b.columns; }

/// Whether the triangle includes row i of column j.
constexpr bool holds(Uplo uplo, Index i, Index j) { return uplo == Uplo::lower ? i >= j : i <= j; }

template <Scalar T>
T conjugate(T x) {
  if constexpr (is_complex<T>) return std::conj(x);
  return x;
}

/// A symmetric or Hermitian matrix, given by one triangle.
struct Symmetry {
  Uplo uplo;
  Op mirror;  ///< The Op that leaves the matrix as it is, and so gives its other triangle.

  [[nodiscard]] constexpr bool hermitian() const { return mirror == Op::conjugate_transpose; }
  /// In a rank update, the Op of the right factor, given that of the left.
  [[nodiscard]] constexpr Op facing(Op op) const { return op == Op::none ? mirror : Op::none; }
  /// The factor of a rank-2k update's second product, given that of its first.
  template <Scalar T>
  [[nodiscard]] T mirrored(T alpha) const {
    return hermitian() ? conjugate(alpha) : alpha;
  }
};

/// A triangular matrix as a factor in a product.
struct Triangle {
  Side side;
  Uplo uplo;
  Op op;
  Diag diag;

  /// Whether a solve takes the first row (or, from the right, the first column) first.
  [[nodiscard]] constexpr bool solves_forwards() const {
    return ((uplo == Uplo::lower) == (op == Op::none)) == (side == Side::left);
  }
};

/// The two factors that share the storage of an LU factorization.
constexpr Triangle l_factor(Op op = Op::none) { return {Side::left, Uplo::lower, op, Diag::unit}; }
constexpr Triangle u_factor(Op op = Op::none) {
  return {Side::left, Uplo::upper, op, Diag::non_unit};
}

/// What a Cholesky factorization solves with, to get the tiles off its diagonal.
constexpr Triangle cholesky_panel(Uplo uplo) {
  return {uplo == Uplo::lower ? Side::right : Side::left, uplo, Op::conjugate_transpose,
          Diag::non_unit};
}
/// The Op under which those tiles are L's.
constexpr Op as_lower(Uplo uplo) {
  return uplo == Uplo::lower ? Op::none : Op::conjugate_transpose;
}

/// The two solves that undo a Cholesky factorization from one side, in order.
constexpr std::array<Triangle, 2> cholesky_solves(Side side, Uplo uplo) {
  const Triangle plain{side, uplo, Op::none, Diag::non_unit};
  const Triangle adjoint{side, uplo, Op::conjugate_transpose, Diag::non_unit};
  return plain.solves_forwards() ? std::array{plain, adjoint} : std::array{adjoint, plain};
}

}  // namespace tessera
