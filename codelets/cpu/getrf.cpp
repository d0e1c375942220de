// Recursive LU. OpenBLAS's own is serial here, and leaves a column unscaled under a subnormal
// pivot.
#include <algorithm>
#include <bit>
#include <cmath>

#include "codelets/cpu/magnitude.hpp"
#include "codelets/eliminate.hpp"

// The loader chooses a clone before ThreadSanitizer has started.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define TESSERA_VECTORIZED \
  __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define TESSERA_VECTORIZED
#endif

namespace tessera::cpu {
namespace {

constexpr Index leaf_width = 8;

/// Without the standard's recovery of infinities, which BLAS omits too and which cannot vectorize.
template <Scalar T>
T times(T x, T y) {
  if constexpr (is_complex<T>)
    return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
  else
    return x * y;
}

/// As LAPACK: the first of the largest, with a NaN counting only in first place.
template <Scalar T>
Index find_pivot(const T* x, Index count) {
  if (std::isnan(magnitude(x[0]))) return 0;
  // Magnitudes order as their bits do, and an integer maximum vectorizes.
  using Bits = std::conditional_t<sizeof(Real<T>) == 4, std::int32_t, std::int64_t>;
  const auto key = [x](Index i) {
    const Real<T> size = magnitude(x[i]);
    return std::isnan(size) ? 0 : std::bit_cast<Bits>(size);
  };
  constexpr Index stretch = 128;
  Bits largest = 0;
  Index where = 0;
  for (Index first = 0; first < count; first += stretch) {
    Bits local = 0;
    for (Index i = first; i < std::min(first + stretch, count); ++i)
      local = std::max(local, key(i));
    if (local > largest) std::tie(largest, where) = std::pair(local, first);
  }
  while (key(where) != largest) ++where;
  return where;
}

/// y -= a x, for a few columns of a, in one pass over y.
template <Index width, Scalar T>
void subtract_columns(const T* __restrict a, Index ld, const T* __restrict x, T* __restrict y,
                      Index rows, Index columns) {
  if (columns < width) {
    if constexpr (width > 1) subtract_columns<width - 1>(a, ld, x, y, rows, columns);
    return;
  }
  for (Index i = 0; i < rows; ++i) {
    T value = y[i];
    for (Index j = 0; j < width; ++j) value -= times(a[i + j * ld], x[j]);
    y[i] = value;
  }
}

template <Scalar T>
void divide(T* x, Index count, T pivot) {
  if (has_reciprocal(pivot)) {
    const T reciprocal = T(1) / pivot;
    for (Index i = 0; i < count; ++i) x[i] = times(x[i], reciprocal);
  } else {
    for (Index i = 0; i < count; ++i) x[i] /= pivot;
  }
}

/// Left-looking, so that each column is written once. a is at least as tall as it is wide.
template <Scalar T>
TESSERA_VECTORIZED void factor_leaf(MatrixView<T> a, Swaps<Index> swaps) {
  for (Index j = 0; j < a.columns; ++j) {
    T* column = &a(0, j);
    for (Index i = 1; i < j; ++i)
      for (Index l = 0; l < i; ++l) column[i] -= times(a(i, l), column[l]);
    subtract_columns<leaf_width - 1>(&a(j, 0), a.ld, column, column + j, a.rows - j, j);

    const Index pivot = j + find_pivot(column + j, a.rows - j);
    swaps.ipiv[j] = swaps.first + pivot + 1;
    for (Index l = 0; l < a.columns; ++l) std::swap(a(j, l), a(pivot, l));
    if (column[j] != T(0)) divide(column + j + 1, a.rows - j - 1, column[j]);
  }
}

}  // namespace

template <Scalar T>
void getrf(Cores cores, MatrixView<T> a, Swaps<Index> swaps) {
  const Index count = swaps.count();
  if (a.columns == count && count <= leaf_width) return factor_leaf(a, swaps);

  const Index split = count <= leaf_width ? count : round_up(count / 2, leaf_width);
  const MatrixView<T> left = a.column_range(0, split);
  const MatrixView<T> right = a.column_range(split, a.columns - split);
  getrf(cores, left, swaps.part(0, split));
  laswp(cores, Direction::forward, swaps.part(0, split), right);
  eliminate(cores, left, split, right);
  if (split == count) return;

  const Swaps later = swaps.part(split, count - split);
  getrf(cores, right.row_range(split, a.rows - split), later);
  laswp(cores, Direction::forward, later, left.row_range(split, a.rows - split));
}

TESSERA_INSTANTIATE(getrf);

}  // namespace tessera::cpu
