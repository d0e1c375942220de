// cuBLAS's TRSM takes several times as long on a triangle this small, and LU waits for it.
#include "codelets/cuda/device_matrix.cuh"
#include "codelets/cuda/own_kernels.hpp"

namespace tessera::gpu {
namespace {

constexpr int warps = 8;
constexpr int columns_per_warp = 2;
constexpr int rows_per_lane = leaf_width / warp_size;
/// Columns of the triangle that a block holds in shared memory at a time.
constexpr int stage = 16;

template <class T>
__device__ T broadcast(T value, int lane) {
  return __shfl_sync(whole_warp, value, lane);
}

template <class R>
__device__ thrust::complex<R> broadcast(thrust::complex<R> value, int lane) {
  return {broadcast(value.real(), lane), broadcast(value.imag(), lane)};
}

/// op(factor), with its rows and columns numbered in the order of solving, which makes it lower.
template <class T>
struct Triangle {
  DeviceMatrix<const T> lu;
  Op op;
  bool downwards;

  __device__ int stored(int index) const { return downwards ? index : lu.rows - 1 - index; }

  __device__ T operator()(int row, int column) const {
    if (op == Op::none) return lu(stored(row), stored(column));
    const T element = lu(stored(column), stored(row));
    if constexpr (!std::is_floating_point_v<T>)
      if (op == Op::conjugate_transpose) return conj(element);
    return element;
  }
};

/// Forward substitution, with each warp's columns of b in its registers.
template <bool unit_diagonal, class T>
__global__ void __launch_bounds__(warps* warp_size) substitute(Triangle<T> l, DeviceMatrix<T> b) {
  __shared__ T staged[stage][leaf_width];
  const int lane = threadIdx.x;
  const int first_column = (blockIdx.x * warps + threadIdx.y) * columns_per_warp;

  T x[columns_per_warp][rows_per_lane] = {};
  const auto for_each_element = [&](auto action) {
#pragma unroll
    for (int c = 0; c < columns_per_warp; ++c)
#pragma unroll
      for (int r = 0; r < rows_per_lane; ++r)
        if (const int row = r * warp_size + lane; row < b.rows && first_column + c < b.columns)
          action(x[c][r], b(l.stored(row), first_column + c));
  };
  for_each_element([](T& value, T& element) { value = element; });

  // Each stage is fetched while the one before it is used.
  T fetched[stage / warps][rows_per_lane];
  const auto for_each_staged = [&](auto action) {
#pragma unroll
    for (int s = 0; s < stage / warps; ++s)
#pragma unroll
      for (int r = 0; r < rows_per_lane; ++r)
        action(fetched[s][r], r * warp_size + lane, s * warps + static_cast<int>(threadIdx.y));
  };
  const auto fetch = [&](int first) {
    for_each_staged([&](T& value, int row, int j) {
      value = row >= first + j && row < b.rows ? l(row, first + j) : T(1);
    });
  };
  fetch(0);

#pragma unroll
  for (int first = 0; first < leaf_width; first += stage) {
    if (first >= b.rows) break;
    __syncthreads();
    for_each_staged([&](T& value, int row, int j) { staged[j][row] = value; });
    __syncthreads();
    fetch(first + stage);

    const int top = first / warp_size;
#pragma unroll(unit_diagonal ? 4 : 1)
    for (int j = 0; j < stage; ++j) {
      const int owner = (first + j) % warp_size;
#pragma unroll
      for (int c = 0; c < columns_per_warp; ++c) {
        T solved = broadcast(x[c][top], owner);
        if constexpr (!unit_diagonal) {
          solved = divide(solved, staged[j][first + j]);
          if (lane == owner) x[c][top] = solved;
        }
#pragma unroll
        for (int r = top; r < rows_per_lane; ++r)
          if (r > top || lane > owner)
            x[c][r] = minus_product(x[c][r], staged[j][r * warp_size + lane], solved);
      }
    }
  }
  for_each_element([](T& value, T& element) { element = value; });
}

}  // namespace

template <Scalar T>
void solve_leaf(Stream& stream, Factor factor, Op op, Input<T> lu, MatrixView<T> b) {
  const Triangle<OnDevice<T>> triangle{on_device(lu.block(0, 0, b.rows, b.rows)), op,
                                       solves_downwards(factor, op)};
  const auto kernel =
      factor == Factor::upper ? substitute<false, OnDevice<T>> : substitute<true, OnDevice<T>>;
  const Index blocks = ceil_div(b.columns, warps * columns_per_warp);
  kernel<<<blocks, dim3(warp_size, warps), 0, stream.get()>>>(triangle, on_device(b));
  check(cudaGetLastError());
}

TESSERA_INSTANTIATE(solve_leaf);

}  // namespace tessera::gpu
