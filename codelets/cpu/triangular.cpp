#include "codelets/cpu/cblas_arguments.hpp"
#include "codelets/cpu/magnitude.hpp"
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
bool diagonal_has_reciprocals(Input<T> a, Index size) {
  for (Index i = 0; i < size; ++i)
    if (!has_reciprocal(a(i, i))) return false;
  return true;
}

/// OpenBLAS multiplies by reciprocals instead.
template <Scalar T>
void solve_by_dividing(Triangle t, T alpha, Input<T> a, MatrixView<T> b) {
  const bool is_left = t.side == Side::left;
  const Index size = order_beside(t.side, b);
  const auto stored = [&](Index i) { return t.solves_forwards() ? i : size - 1 - i; };
  const auto coefficient = [&](Index i, Index l) {
    const T element =
        (t.op == Op::none) == is_left ? a(stored(i), stored(l)) : a(stored(l), stored(i));
    return t.op == Op::conjugate_transpose ? conjugate(element) : element;
  };
  for (Index j = 0; j < order_beside(opposite(t.side), b); ++j) {
    const auto x = [&](Index i) -> T& { return is_left ? b(stored(i), j) : b(j, stored(i)); };
    for (Index i = 0; i < size; ++i) {
      T rest = alpha * x(i);
      for (Index l = 0; l < i; ++l) rest -= coefficient(i, l) * x(l);
      x(i) = rest / coefficient(i, i);
    }
  }
}

template <Scalar T>
void serial_trsm(Triangle t, T alpha, Input<T> a, MatrixView<T> b) {
  if (t.diag == Diag::non_unit && !diagonal_has_reciprocals<T>(a, order_beside(t.side, b)))
    return solve_by_dividing(t, alpha, a, b);
  // OpenBLAS's trsm would repack the whole triangle for a single column.
  if (t.side == Side::left && alpha == T(1) && b.columns == 1)
    return by_precision<T>(cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv)(
        CblasColMajor, to_cblas(t.uplo), to_cblas<T>(t.op), to_cblas(t.diag), b.rows, a.data, a.ld,
        b.data, 1);
  call_cblas(by_precision<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm), t, alpha, a, b);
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
