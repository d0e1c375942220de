#include "benchmarks/structured.hpp"

#include "codelets/forms.hpp"

namespace tessera::benchmarks {
namespace {

using drivers::HostMatrix;
using drivers::Source;

template <Scalar T>
Source<T> formula(Index n, auto element) {
  return {n, n, [n, element](Index j, T* column) {
            for (Index i = 0; i < n; ++i) column[i] = element(i, j);
            return column;
          }};
}

/// Symmetric or Hermitian, with `shift` added to the diagonal.
template <Scalar T>
Source<T> mirrored_noise(Index n, bool hermitian, double shift) {
  return formula<T>(n, [=](Index i, Index j) {
    const T value = Source<T>::random_element(2, std::max(i, j) + n * std::min(i, j));
    if (i == j) return T(std::real(value) + shift);
    return hermitian && i < j ? conjugate(value) : value;
  });
}

/// With zeros in the other triangle, and well conditioned.
template <Scalar T>
Source<T> triangle_of(Uplo uplo, const Source<T>& whole) {
  return {whole.rows, whole.columns, [=](Index j, T* column) {
            whole.column(j, column);
            uplo == Uplo::lower ? std::fill(column, column + j, T(0))
                                : std::fill(column + j + 1, column + whole.rows, T(0));
            return column;
          }};
}

template <Scalar T>
HostMatrix<T> stored(const Source<T>& source) {
  HostMatrix<T> matrix(source.rows, source.columns);
  source.copy_to(matrix);
  return matrix;
}

template <Scalar T>
Source<T> side_by_side(MatrixView<T> left, MatrixView<T> right) {
  return {left.rows, 2 * left.columns, [=](Index j, T*) {
            return j < left.columns ? &left(0, j) : &right(0, j - left.columns);
          }};
}

template <Scalar T>
void fill_other_triangle(Uplo uplo, bool hermitian, MatrixView<T> c) {
  drivers::for_column_ranges(c.rows, c.columns, [&](Index first, Index end) {
    for (Index strip = first; strip < end; strip += 8)
      for (Index i = 0; i < c.rows; ++i)
        for (Index j = strip; j < std::min(strip + 8, end); ++j)
          if (!holds(uplo, i, j)) c(i, j) = hermitian ? conjugate(c(j, i)) : c(j, i);
  });
}

}  // namespace

template <Scalar T>
Structured<T>::Structured(std::string name, Index n, bool mirrored, const Options& options)
    : routine(std::move(name)),
      side(mirrored ? Side::right : Side::left),
      uplo(mirrored ? Uplo::upper : Uplo::lower),
      c(n, n),
      first_c(Source<T>::random(n, n, 1)) {
  const Source<T> symmetric =
      mirrored_noise<T>(n, hermitian(), routine.ends_with("mm") && routine != "trmm" ? 0 : n);
  if (routine == "getri") {
    a = stored(first_c);
    ipiv.resize(n);
    getrf(a, ipiv, options);
    first_c = Source<T>::of(a.view());
  } else if (routine == "potrf") {
    first_c = triangle_of(uplo, symmetric);
  } else if (routine.starts_with("tr")) {
    a = stored(triangle_of(uplo, symmetric));
  } else if (routine.ends_with("mm")) {
    a = stored(symmetric);
  } else {
    a = drivers::random_matrix<T>(n, n, 3);
    first_c = symmetric;
  }
  if (routine.ends_with("2k") || routine == "symm" || routine == "hemm")
    b = drivers::random_matrix<T>(n, n, 4);
}

template <Scalar T>
double Structured<T>::flops() const {
  const double share = routine == "potrf"   ? 1.0 / 6
                       : routine == "getri" ? 2.0 / 3
                       : b.empty()          ? 0.5
                                            : 1;
  return share * drivers::Multiplication<T>::flops(shape());
}

template <Scalar T>
double Structured<T>::bytes_read() const {
  const double matrices = routine == "potrf" ? 0.5 : routine == "getri" ? 1 : b.empty() ? 1.5 : 2.5;
  return matrices * sizeof(T) * c.rows * c.rows;
}

template <Scalar T>
Report Structured<T>::run(const Options& options) {
  if (routine == "symm") return symm(side, uplo, 1, a, b, 1, c, options);
  if (routine == "hemm") return hemm(side, uplo, 1, a, b, 1, c, options);
  if (routine == "syrk") return syrk(uplo, Op::none, 1, a, 1, c, options);
  if (routine == "herk") return herk(uplo, Op::none, 1, a, 1, c, options);
  if (routine == "syr2k") return syr2k(uplo, Op::none, 1, a, b, 1, c, options);
  if (routine == "her2k") return her2k(uplo, Op::none, 1, a, b, 1, c, options);
  if (routine == "trmm") return trmm(side, uplo, Op::none, Diag::non_unit, 1, a, c, options);
  if (routine == "trsm") return trsm(side, uplo, Op::none, Diag::non_unit, 1, a, c, options);
  return routine == "potrf" ? potrf(uplo, c, options) : getri(c, ipiv, options);
}

/// Each is checked as a general product, whose operands are the whole matrices.
template <Scalar T>
double Structured<T>::residual() const {
  const Index n = c.rows;
  const Op mirror = hermitian() ? Op::conjugate_transpose : Op::transpose;
  const auto of = [](const HostMatrix<T>& matrix) { return Source<T>::of(matrix.view()); };
  const auto product = [&](Op op_x, Op op_y, const Source<T>& x, const Source<T>& y, T beta,
                           MatrixView<T> result) {
    return drivers::Residual<T>::of_product(op_x, op_y, 1, x, y, beta, first_c,
                                            Source<T>::of(result));
  };
  const auto beside_a = [&](const Source<T>& x, T beta, MatrixView<T> result) {
    return product(Op::none, Op::none, side == Side::left ? of(a) : x,
                   side == Side::left ? x : of(a), beta, result);
  };
  // Beside a dominant diagonal, each of the n roundings in a sum counts in full.
  const double drift = std::sqrt(n);
  if (routine == "trmm") return beside_a(first_c, 0, c) / drift;
  if (routine == "trsm") return beside_a(of(c), 0, stored(first_c)) / drift;
  if (routine.ends_with("mm")) return beside_a(of(b), 1, c);
  if (routine == "potrf")
    return product(as_lower(uplo), as_lower(opposite(uplo)), of(c), of(c), 0,
                   stored(mirrored_noise<T>(n, true, n))) /
           drift;
  if (routine == "getri") {
    const Source<T> identity = formula<T>(n, [](Index i, Index j) { return T(i == j); });
    // As in LAPACK's test, the bound grows with n.
    return product(Op::none, Op::none, of(c), Source<T>::random(n, n, 1), 0, stored(identity)) / n;
  }
  fill_other_triangle<T>(uplo, hermitian(), c);
  if (b.empty()) return product(Op::none, mirror, of(a), of(a), 1, c);
  return product(Op::none, mirror, side_by_side<T>(a, b), side_by_side<T>(b, a), 1, c);
}

template struct Structured<float>;
template struct Structured<double>;
template struct Structured<std::complex<float>>;
template struct Structured<std::complex<double>>;

}  // namespace tessera::benchmarks
