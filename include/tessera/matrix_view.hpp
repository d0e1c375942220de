#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace tessera {

using Index = std::int64_t;

template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// The real type under a scalar.
template <Scalar T>
using Real = decltype(std::real(T{}));

template <Scalar T>
constexpr bool is_complex = !std::same_as<T, Real<T>>;

template <class Mutable, class T>
concept WithoutConst = std::same_as<const Mutable, T>;

/// What a routine applies to a matrix as it reads it.
enum class Op { none, transpose, conjugate_transpose };

/// A column-major matrix in memory that someone else owns.
template <class T>
struct MatrixView {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index ld = 0;  ///< Elements from one column's start to the next one's.

  MatrixView() = default;
  MatrixView(T* data, Index rows, Index columns) : MatrixView(data, rows, columns, rows) {}
  MatrixView(T* data, Index rows, Index columns, Index ld)
      : data(data), rows(rows), columns(columns), ld(ld) {}

  template <WithoutConst<T> Mutable>
  MatrixView(const MatrixView<Mutable>& view)
      : MatrixView(view.data, view.rows, view.columns, view.ld) {}

  T& operator()(Index row, Index column) const { return data[row + column * ld]; }

  [[nodiscard]] bool empty() const { return rows == 0 || columns == 0; }

  [[nodiscard]] MatrixView block(Index row, Index column, Index height, Index width) const {
    return {data + row + column * ld, height, width, ld};
  }
  [[nodiscard]] MatrixView row_range(Index first, Index count) const {
    return block(first, 0, count, columns);
  }
  [[nodiscard]] MatrixView column_range(Index first, Index count) const {
    return block(0, first, rows, count);
  }
};

/// A matrix that a routine only reads. Its type follows from the routine's output, so a mutable
/// view converts to it.
template <class T>
using Input = std::type_identity_t<MatrixView<const T>>;

}  // namespace tessera
