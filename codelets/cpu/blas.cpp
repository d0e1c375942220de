#include <cblas.h>

#include <limits>

#include "codelets/cpu/split.hpp"
#include "codelets/product.hpp"
#include "codelets/solve_by_halves.hpp"

namespace tessera::cpu {
namespace {

CBLAS_TRANSPOSE to_cblas(Op op) {
  if (op == Op::none) return CblasNoTrans;
  return op == Op::transpose ? CblasTrans : CblasConjTrans;
}

/// CBLAS takes real scalars by value and complex ones by address.
template <Scalar T>
auto to_cblas(const T& scalar) {
  if constexpr (is_complex<T>)
    return &scalar;
  else
    return scalar;
}

template <Scalar T>
void serial_gemm(const Product<T>& product) {
  const auto& [op_a, op_b, alpha, a, b, beta, c] = product;
  // OpenBLAS's gemm and trsm would repack the whole matrix for a single column.
  if (c.columns == 1 && op_b == Op::none)
    return by_precision<T>(cblas_sgemv, cblas_dgemv, cblas_cgemv, cblas_zgemv)(
        CblasColMajor, to_cblas(op_a), a.rows, a.columns, to_cblas(alpha), a.data, a.ld, b.data, 1,
        to_cblas(beta), c.data, 1);
  by_precision<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
      CblasColMajor, to_cblas(op_a), to_cblas(op_b), c.rows, c.columns, product.depth(),
      to_cblas(alpha), a.data, a.ld, b.data, b.ld, to_cblas(beta), c.data, c.ld);
}

template <Scalar T>
bool has_tiny_diagonal(Input<T> a, Index size) {
  for (Index i = 0; i < size; ++i)
    if (std::abs(a(i, i)) < std::numeric_limits<Real<T>>::min()) return true;
  return false;
}

template <Scalar T>
void serial_trsm(Factor factor, Op op, Input<T> lu, MatrixView<T> b) {
  const T one = 1;
  const CBLAS_UPLO triangle = factor == Factor::upper ? CblasUpper : CblasLower;
  const CBLAS_DIAG diagonal = factor == Factor::upper ? CblasNonUnit : CblasUnit;
  // trsm multiplies by reciprocals, which a subnormal does not have.
  if (b.columns == 1 || (factor == Factor::upper && has_tiny_diagonal<T>(lu, b.rows))) {
    for (Index j = 0; j < b.columns; ++j)
      by_precision<T>(cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv)(
          CblasColMajor, triangle, to_cblas(op), diagonal, b.rows, lu.data, lu.ld, &b(0, j), 1);
    return;
  }
  by_precision<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm)(
      CblasColMajor, CblasLeft, triangle, to_cblas(op), diagonal, b.rows, b.columns, to_cblas(one),
      lu.data, lu.ld, b.data, b.ld);
}

template <Scalar T>
void shared_gemm(Cores cores, const Product<T>& p) {
  // A product with a few columns costs what reading `a` costs.
  const double cost =
      static_cast<double>(p.a.rows) * p.a.columns * std::max<Index>(p.c.columns, 32);
  const bool by_rows = p.c.rows >= p.c.columns;
  split(cores, by_rows ? p.c.rows : p.c.columns, cost, [&](Index first, Index count) {
    serial_gemm(by_rows ? p.rows(first, count) : p.columns(first, count));
  });
}

}  // namespace

template <Scalar T>
void gemm(Cores cores, Op op_a, Op op_b, T alpha, Input<T> a, Input<T> b, T beta, MatrixView<T> c) {
  const Product<T> product{op_a, op_b, alpha, a, b, beta, c};
  if (cores.count == 1) return serial_gemm(product);
  // A long sum goes in stages, as it does inside OpenBLAS, so that idle workers can join late.
  const Index k = product.depth();
  const Index stage =
      c.rows * c.columns < 128 * 128 ? k : round_up(ceil_div(k, ceil_div(k, 384)), 8);
  for (Index first = 0; first < k; first += stage)
    shared_gemm(cores, product.terms(first, std::min(stage, k - first)));
}

template <Scalar T>
void trsm(Cores cores, Factor factor, Op op, Input<T> lu, MatrixView<T> b) {
  split(cores, b.columns, 1.0 * b.rows * b.rows * b.columns, [&](Index first, Index count) {
    const MatrixView<T> part = b.column_range(first, count);
    const auto solve = [&](Input<T> lu, MatrixView<T> b) { serial_trsm(factor, op, lu, b); };
    const Cores alone;
    solve_by_halves(alone, factor, op, lu, part, count < 8 ? b.rows : 32, solve);
  });
}

TESSERA_INSTANTIATE(gemm);
TESSERA_INSTANTIATE(trsm);

}  // namespace tessera::cpu
