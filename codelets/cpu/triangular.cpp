#include <limits>

#include "codelets/cpu/cblas_arguments.hpp"
#include "codelets/cpu/split.hpp"
#include "codelets/solve_by_halves.hpp"

namespace tessera::cpu {
namespace {

template <Scalar T>
void call_cblas(auto routine, Triangle t, T alpha, Input<T> a, MatrixView<T> b) {
  routine(CblasColMajor, to_cblas(t.side), to_cblas(t.uplo), to_cblas<T>(t.op), to_cblas(t.diag),
          b.rows, b.columns, to_cblas(alpha), a.data, a.ld, b.data, b.ld);
}

template <Scalar T>
bool has_tiny_diagonal(Input<T> a, Index size) {
  for (Index i = 0; i < size; ++i)
    if (std::abs(a(i, i)) < std::numeric_limits<Real<T>>::min()) return true;
  return false;
}

template <Scalar T>
void serial_trsm(Triangle t, T alpha, Input<T> a, MatrixView<T> b) {
  // OpenBLAS's trsm would repack the whole triangle for a single column. It also multiplies by
  // reciprocals, which LU's subnormal pivots do not have.
  const bool by_columns =
      t.side == Side::left && alpha == T(1) &&
      (b.columns == 1 || (t.diag == Diag::non_unit && has_tiny_diagonal<T>(a, b.rows)));
  if (!by_columns)
    return call_cblas(by_precision<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm), t, alpha,
                      a, b);
  for (Index j = 0; j < b.columns; ++j)
    by_precision<T>(cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv)(
        CblasColMajor, to_cblas(t.uplo), to_cblas<T>(t.op), to_cblas(t.diag), b.rows, a.data, a.ld,
        &b(0, j), 1);
}

}  // namespace

template <Scalar T>
void trmm(Cores cores, Triangle t, T alpha, Input<T> a, MatrixView<T> b) {
  split_vectors(cores, t.side, b, [&](auto part) {
    call_cblas(by_precision<T>(cblas_strmm, cblas_dtrmm, cblas_ctrmm, cblas_ztrmm), t, alpha, a,
               part(b));
  });
}

template <Scalar T>
void trsm(Cores cores, Triangle t, T alpha, Input<T> a, MatrixView<T> b) {
  split_vectors(cores, t.side, b, [&](auto part) {
    const auto solve = [&](T alpha, Input<T> a, MatrixView<T> b) { serial_trsm(t, alpha, a, b); };
    const bool is_thin = order_beside(opposite(t.side), part(b)) < 8;
    const Cores alone;
    solve_by_halves(alone, t, alpha, a, part(b), is_thin ? order_beside(t.side, b) : 32, solve);
  });
}

TESSERA_INSTANTIATE(trmm);
TESSERA_INSTANTIATE(trsm);

}  // namespace tessera::cpu
