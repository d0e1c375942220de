#include <cmath>

#include "codelets/cpu/cblas_arguments.hpp"
#include "codelets/cpu/split.hpp"
#include "codelets/kernels.hpp"
#include "codelets/product.hpp"

namespace tessera::cpu {
namespace {

template <Scalar T>
void serial_syrk(Symmetry s, Op op, T alpha, Input<T> a, T beta, MatrixView<T> c) {
  const auto call = [&](auto routine, const auto& alpha, const auto& beta) {
    routine(CblasColMajor, to_cblas(s.uplo), to_cblas<T>(op), c.rows,
            under(op, a.rows, a.columns).second, to_cblas(alpha), a.data, a.ld, to_cblas(beta),
            c.data, c.ld);
  };
  if (s.hermitian())
    call(by_precision<T>(cblas_ssyrk, cblas_dsyrk, cblas_cherk, cblas_zherk), std::real(alpha),
         std::real(beta));
  else
    call(by_precision<T>(cblas_ssyrk, cblas_dsyrk, cblas_csyrk, cblas_zsyrk), alpha, beta);
}

template <Scalar T>
void serial_syr2k(Symmetry s, Op op, T alpha, Input<T> a, Input<T> b, T beta, MatrixView<T> c) {
  const auto call = [&](auto routine, const auto& beta) {
    routine(CblasColMajor, to_cblas(s.uplo), to_cblas<T>(op), c.rows,
            under(op, a.rows, a.columns).second, to_cblas(alpha), a.data, a.ld, b.data, b.ld,
            to_cblas(beta), c.data, c.ld);
  };
  if (s.hermitian())
    call(by_precision<T>(cblas_ssyr2k, cblas_dsyr2k, cblas_cher2k, cblas_zher2k), std::real(beta));
  else
    call(by_precision<T>(cblas_ssyr2k, cblas_dsyr2k, cblas_csyr2k, cblas_zsyr2k), beta);
}

/// Some columns of the triangle that is being updated: a diagonal block, and a rectangle.
template <Scalar T>
struct Strip {
  /// The rows of a factor that make the diagonal block.
  [[nodiscard]] Input<T> rows(Input<T> x) const { return rows_of(op, x, first, count); }
  [[nodiscard]] MatrixView<T> diagonal() const { return c.block(first, first, count, count); }

  void add_to_rectangle(T alpha, Input<T> a, Input<T> b, T beta) const {
    const Index top = s.uplo == Uplo::lower ? first + count : 0;
    const Index height = s.uplo == Uplo::lower ? c.rows - top : first;
    if (height > 0)
      gemm(Cores{}, op, s.facing(op), alpha, rows_of(op, a, top, height), rows(b), beta,
           c.block(top, first, height, count));
  }

  Symmetry s;
  Op op;
  MatrixView<T> c;
  Index first;
  Index count;
};

/// Into strips of equal area.
template <Scalar T>
void split_triangle(Cores cores, Symmetry s, Op op, MatrixView<T> c, double cost, auto work) {
  const Index n = c.rows;
  const auto column = [&](Index area) {
    const double edge =
        s.uplo == Uplo::lower ? n - std::sqrt(1.0 * n * (n - area)) : std::sqrt(1.0 * n * area);
    return std::min(round_up(std::llround(edge), 8), n);
  };
  split(cores, n, cost, [&](Index before, Index area) {
    const Index count = column(before + area) - column(before);
    if (count > 0) work(Strip<T>{s, op, c, column(before), count});
  });
}

}  // namespace

template <Scalar T>
void symm(Cores cores, Side side, Symmetry s, T alpha, Input<T> a, Input<T> b, T beta,
          MatrixView<T> c) {
  const auto routine = s.hermitian()
                           ? by_precision<T>(cblas_ssymm, cblas_dsymm, cblas_chemm, cblas_zhemm)
                           : by_precision<T>(cblas_ssymm, cblas_dsymm, cblas_csymm, cblas_zsymm);
  split_vectors(cores, side, c, [&](auto part) {
    routine(CblasColMajor, to_cblas(side), to_cblas(s.uplo), part(c).rows, part(c).columns,
            to_cblas(alpha), a.data, a.ld, part(b).data, b.ld, to_cblas(beta), part(c).data, c.ld);
  });
}

template <Scalar T>
void syrk(Cores cores, Symmetry s, Op op, T alpha, Input<T> a, T beta, MatrixView<T> c) {
  split_triangle(cores, s, op, c, 0.5 * a.rows * a.columns * c.rows, [&](Strip<T> strip) {
    serial_syrk(s, op, alpha, strip.rows(a), beta, strip.diagonal());
    strip.add_to_rectangle(alpha, a, a, beta);
  });
}

template <Scalar T>
void syr2k(Cores cores, Symmetry s, Op op, T alpha, Input<T> a, Input<T> b, T beta,
           MatrixView<T> c) {
  split_triangle(cores, s, op, c, 1.0 * a.rows * a.columns * c.rows, [&](Strip<T> strip) {
    serial_syr2k(s, op, alpha, strip.rows(a), strip.rows(b), beta, strip.diagonal());
    strip.add_to_rectangle(alpha, a, b, beta);
    strip.add_to_rectangle(s.mirrored(alpha), b, a, T(1));
  });
}

TESSERA_INSTANTIATE(symm);
TESSERA_INSTANTIATE(syrk);
TESSERA_INSTANTIATE(syr2k);

}  // namespace tessera::cpu
