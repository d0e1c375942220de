#pragma once

#include <thrust/complex.h>

#include <tessera/matrix_view.hpp>

namespace tessera::gpu {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = ~0U;

/// The type with T's layout that kernels can compute with.
template <Scalar T>
using OnDevice = std::conditional_t<is_complex<T>, thrust::complex<Real<T>>, T>;

/// MatrixView for kernels.
template <class T>
struct DeviceMatrix {
  T* data;
  int rows;
  int columns;
  Index ld;

  __device__ T& operator()(int row, int column) const { return data[row + column * ld]; }
};

template <class T>
auto on_device(MatrixView<T> view) {
  using Plain = OnDevice<std::remove_const_t<T>>;
  using Element = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;
  return DeviceMatrix<Element>{reinterpret_cast<Element*>(view.data), static_cast<int>(view.rows),
                               static_cast<int>(view.columns), view.ld};
}

/// The one that LAPACK pivots by.
template <class T>
__device__ T magnitude(T x) {
  return abs(x);
}

template <class R>
__device__ R magnitude(thrust::complex<R> x) {
  return abs(x.real()) + abs(x.imag());
}

template <class T>
__device__ T divide(T x, T y) {
  return x / y;
}

/// A tiny divisor is scaled first, or its reciprocal would overflow on the way.
template <class R>
__device__ thrust::complex<R> divide(thrust::complex<R> x, thrust::complex<R> y) {
  const R scale = magnitude(y) < R(0x1p-100) ? R(0x1p64) : R(1);
  return x * scale / (y * scale);
}

/// z - x y, in as few instructions as the type allows.
template <class T>
__device__ T minus_product(T z, T x, T y) {
  return fma(-x, y, z);
}

template <class R>
__device__ thrust::complex<R> minus_product(thrust::complex<R> z, thrust::complex<R> x,
                                            thrust::complex<R> y) {
  return {fma(x.imag(), y.imag(), fma(-x.real(), y.real(), z.real())),
          fma(-x.imag(), y.real(), fma(-x.real(), y.imag(), z.imag()))};
}

}  // namespace tessera::gpu
