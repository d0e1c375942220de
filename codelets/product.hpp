#pragma once

#include <tessera/matrix_view.hpp>

namespace tessera {

/// gemm's arguments, for kernels that cut a product into parts.
template <Scalar T>
struct Product {
  Op op_a;
  Op op_b;
  T alpha;
  MatrixView<const T> a;
  MatrixView<const T> b;
  T beta;
  MatrixView<T> c;

  [[nodiscard]] Index depth() const { return op_a == Op::none ? a.columns : a.rows; }

  [[nodiscard]] Product rows(Index first, Index count) const {
    return {op_a, op_b, alpha, rows_of(op_a, a, first, count), b, beta, c.row_range(first, count)};
  }
  [[nodiscard]] Product columns(Index first, Index count) const {
    return {op_a,
            op_b,
            alpha,
            a,
            columns_of(op_b, b, first, count),
            beta,
            c.column_range(first, count)};
  }
  /// Some terms of each sum. Those from the first must be computed first, because they apply beta.
  [[nodiscard]] Product terms(Index first, Index count) const {
    return {op_a,
            op_b,
            alpha,
            columns_of(op_a, a, first, count),
            rows_of(op_b, b, first, count),
            first == 0 ? beta : T(1),
            c};
  }

 private:
  static auto rows_of(Op op, MatrixView<const T> x, Index first, Index count) {
    return op == Op::none ? x.row_range(first, count) : x.column_range(first, count);
  }
  static auto columns_of(Op op, MatrixView<const T> x, Index first, Index count) {
    return op == Op::none ? x.column_range(first, count) : x.row_range(first, count);
  }
};

}  // namespace tessera
