#pragma once

#include <cstddef>
#include <tessera/matrix_view.hpp>

namespace tessera::runtime {

/// A matrix of any type, as a matrix of bytes.
using Bytes = MatrixView<std::byte>;

template <class T>
Bytes bytes_of(MatrixView<T> view) {
  constexpr Index size = sizeof(T);
  return {reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(view.data)),
          view.rows * size, view.columns, view.ld * size};
}

template <class T>
MatrixView<T> view_of(Bytes bytes) {
  constexpr Index size = sizeof(T);
  return {reinterpret_cast<T*>(bytes.data), bytes.rows / size, bytes.columns, bytes.ld / size};
}

}  // namespace tessera::runtime
