#include "drivers/support/residual.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <mutex>
#include <valarray>
#include <vector>

#include "codelets/forms.hpp"
#include "drivers/support/parallel.hpp"

namespace tessera::drivers {
namespace {

template <Scalar T>
using Wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;
template <Scalar T>
using Vector = std::valarray<Wide<T>>;

template <Scalar T>
constexpr double unit_roundoff = std::numeric_limits<Real<T>>::epsilon() / 2;

template <class Element>
double max_norm(const std::valarray<Element>& x) {
  double norm = 0;
  for (const Element& element : x) {
    if (std::isnan(std::abs(element))) return NAN;
    norm = std::max(norm, std::abs(element));
  }
  return norm;
}

/// op(a) x, and the sums of op(a)'s rows in magnitude.
template <Scalar T>
struct Image {
  explicit Image(Index size) : y(size), row_sums(size) {}

  [[nodiscard]] double matrix_norm() const { return max_norm(row_sums); }

  Vector<T> y;
  std::valarray<double> row_sums;
};

template <Scalar T>
void add_column(Image<T>& image, Op op, std::span<const T> column, Index j, const Vector<T>& x) {
  for (std::size_t i = 0; i < column.size(); ++i) {
    Wide<T> element = column[i];
    if constexpr (is_complex<T>)
      if (op == Op::conjugate_transpose) element = std::conj(element);
    const std::size_t row = op == Op::none ? i : j;
    image.y[row] += element * x[op == Op::none ? j : i];
    image.row_sums[row] += std::abs(element);
  }
}

template <Scalar T>
Image<T> image_under(const Source<T>& a, const Vector<T>& x, Op op = Op::none) {
  const Index size = op == Op::none ? a.rows : a.columns;
  std::mutex mutex;
  std::map<Index, Image<T>> parts;  // In order, so that the sum is the same every time.
  for_column_ranges(a.rows, a.columns, [&](Index first, Index end) {
    Image<T> part(size);
    std::vector<T> buffer(a.rows);
    for (Index j = first; j < end; ++j)
      if (const T* column = a.column(j, buffer.data()))
        add_column<T>(part, op, {column, buffer.size()}, j, x);
    const std::scoped_lock lock(mutex);
    parts.emplace(first, std::move(part));
  });
  Image<T> total(size);
  for (const auto& [first, part] : parts) {
    total.y += part.y;
    total.row_sums += part.row_sums;
  }
  if (a.sum_over_ranks != nullptr && size > 0) {
    a.sum_over_ranks(
        {reinterpret_cast<double*>(&total.y[0]), total.y.size() * (is_complex<T> ? 2 : 1)});
    a.sum_over_ranks({&total.row_sums[0], total.row_sums.size()});
  }
  return total;
}

/// The part of LU's factors on and above the diagonal, or below it.
template <Scalar T>
Source<T> triangle_of(const Source<T>& lu, Uplo uplo) {
  const auto column = [&lu, uplo](Index j, T* buffer) -> const T* {
    const T* values = lu.column(j, buffer);
    if (values == nullptr) return nullptr;
    for (Index i = 0; i < lu.rows; ++i)
      buffer[i] = (i <= j) == (uplo == Uplo::upper) ? values[i] : T(0);
    return buffer;
  };
  return {lu.rows, uplo == Uplo::upper ? lu.columns : std::min(lu.rows, lu.columns), column,
          lu.sum_over_ranks};
}

/// Random signs, so that every column counts alike.
template <Scalar T>
Vector<T> probe(Index size) {
  std::vector<double> values(size);
  Source<double>::random(size, 1, 0x5eed).column(0, values.data());
  Vector<T> x(size);
  for (Index i = 0; i < size; ++i) x[i] = std::copysign(1.0, values[i]);
  return x;
}

template <Scalar T>
double scaled(const Vector<T>& difference, double scale) {
  const double error = max_norm(difference);
  return error == 0 ? 0 : error / scale / unit_roundoff<T>;
}

/// HPL allows an error that grows with n. In single precision, that would soon allow anything.
template <Scalar T>
double growth(Index n) {
  return std::min<double>(n, 0x1p-14 / unit_roundoff<T>);
}

}  // namespace

double check_bytes(Shape shape) {
  std::array sizes{shape.m, shape.n, shape.k};
  std::sort(sizes.begin(), sizes.end());
  const double vectors = 6 + std::min(host_threads(), sizes[1]);
  return vectors * (sizeof(std::complex<double>) + sizeof(double)) * sizes[2];
}

template <Scalar T>
double Residual<T>::of_product(Op op_a, Op op_b, T alpha, const Source<T>& a, const Source<T>& b,
                               T beta, const Source<T>& c, const Source<T>& result) {
  const Vector<T> x = probe<T>(result.columns);
  Vector<T> difference = image_under(result, x).y;
  // Each product of two numbers may underflow.
  const double terms = 1.0 + under(op_a, a.rows, a.columns).second;
  double scale = std::numeric_limits<Real<T>>::min() * terms * result.columns *
                 std::max<double>(1, std::abs(alpha));
  if (alpha != T(0)) {
    const Image<T> bx = image_under(b, x, op_b);
    const Image<T> abx = image_under(a, bx.y, op_a);
    difference -= Wide<T>(alpha) * abx.y;
    // Errors of long sums cancel across the columns, unless there are few columns.
    const double length = std::sqrt(std::max(1.0, static_cast<double>(bx.y.size()) / x.size()));
    scale += std::abs(alpha) * abx.matrix_norm() * bx.matrix_norm() * length;
  }
  if (beta != T(0)) {
    const Image<T> cx = image_under(c, x);
    difference -= Wide<T>(beta) * cx.y;
    scale += std::abs(beta) * cx.matrix_norm();
  }
  return scaled<T>(difference, scale);
}

template <Scalar T>
double Residual<T>::of_solution(const Source<T>& a, const Source<T>& b, const Source<T>& x) {
  const Vector<T> weights = probe<T>(x.columns);
  const Image<T> xw = image_under(x, weights);
  const Image<T> bw = image_under(b, weights);
  const Image<T> axw = image_under(a, xw.y);
  return scaled<T>(axw.y - bw.y,
                   (axw.matrix_norm() * xw.matrix_norm() + bw.matrix_norm()) * growth<T>(a.rows));
}

template <Scalar T>
double Residual<T>::of_factors(const Source<T>& a, const Source<T>& lu,
                               std::span<const Index> ipiv) {
  const Index count = std::min(lu.rows, lu.columns);
  const Vector<T> x = probe<T>(lu.columns);
  Image<T> ax = image_under(a, x);
  for (Index i = 0; i < count; ++i) std::swap(ax.y[i], ax.y[ipiv[i] - 1]);
  if (count == 0) return 0;
  const Vector<T> ux = image_under(triangle_of(lu, Uplo::upper), x).y;
  return scaled<T>(ax.y - ux - image_under(triangle_of(lu, Uplo::lower), ux).y,
                   ax.matrix_norm() * growth<T>(count));
}

template <Scalar T>
double Residual<T>::one_norm(const Source<T>& a) {
  return image_under(a, Vector<T>(a.rows), Op::transpose).matrix_norm();
}

template struct Residual<float>;
template struct Residual<double>;
template struct Residual<std::complex<float>>;
template struct Residual<std::complex<double>>;

}  // namespace tessera::drivers
