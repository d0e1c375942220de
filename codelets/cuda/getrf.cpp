#include <algorithm>
#include <vector>

#include "codelets/cuda/own_kernels.hpp"
#include "codelets/eliminate.hpp"
#include "runtime/cuda/native.hpp"
#include "runtime/knob.hpp"

namespace tessera::gpu {
namespace {

/// For GPUs too old, and panels too tall, for factor_leaf.
template <Scalar T>
void factor_with_cusolver(Stream& stream, MatrixView<T> a, Index* ipiv, Index* info) {
  const cudaDataType type = data_type<T>;
  std::size_t device_size = 0;
  std::size_t host_size = 0;
  check(cusolverDnXgetrf_bufferSize(stream.solver(), nullptr, a.rows, a.columns, type, a.data, a.ld,
                                    type, &device_size, &host_size));
  std::vector<std::byte> host_workspace(host_size);
  void* workspace = nullptr;
  check(cudaMallocAsync(&workspace, device_size, stream.get()));
  // Its info is an int: the low half of ours.
  const cusolverStatus_t status = cusolverDnXgetrf(
      stream.solver(), nullptr, a.rows, a.columns, type, a.data, a.ld, ipiv, type, workspace,
      device_size, host_workspace.data(), host_size, reinterpret_cast<int*>(info));
  if (host_size > 0) cudaStreamSynchronize(stream.get());
  check(cudaFreeAsync(workspace, stream.get()));
  check(status);
}

}  // namespace

template <Scalar T>
void getrf(Stream& stream, MatrixView<T> a, std::span<Index> ipiv, Index* info) {
  check(cudaMemsetAsync(info, 0, sizeof(Index), stream.get()));
  if (a.rows > tallest_leaf(stream) || knob("CUSOLVER", 0)) return factor_with_cusolver(stream, a, ipiv.data(), info);

  for (Index first = 0; first < std::ssize(ipiv); first += leaf_width) {
    const Index width = std::min(leaf_width, std::ssize(ipiv) - first);
    const Index end = first + width;
    const MatrixView<T> rows = a.row_range(first, a.rows - first);
    const MatrixView<T> leaf = rows.column_range(first, width);
    factor_leaf(stream, leaf, first, ipiv.data(), info);
    move_rows(stream, Direction::forward, width, rows);
    if (end < a.columns) eliminate(stream, leaf, width, rows.column_range(end, a.columns - end));
  }
}

TESSERA_INSTANTIATE(getrf);

}  // namespace tessera::gpu
