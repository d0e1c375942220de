/// The kernels that codelets are made of, once for the host and once for a GPU. Codelets call them
/// unqualified, so the device argument picks the namespace.
#pragma once

#include "runtime/task.hpp"

namespace tessera {

/// The two factors that share the storage of an LU factorization.
enum class Factor { unit_lower, upper };

enum class Direction { forward, backward };

namespace cpu {

template <Scalar T>
void gemm(Cores cores, Op op_a, Op op_b, T alpha, Input<T> a, Input<T> b, T beta, MatrixView<T> c);

/// b = op(factor)^-1 b, for a factor in the top left b.rows x b.rows of lu.
template <Scalar T>
void trsm(Cores cores, Factor factor, Op op, Input<T> lu, MatrixView<T> b);

/// Swaps row i with row ipiv[i] - 1, for each i in turn.
template <Scalar T>
void laswp(Cores cores, Direction direction, std::span<const Index> ipiv, MatrixView<T> a);

/// ipiv has min(rows, columns) elements.
template <Scalar T>
void getrf(Cores cores, MatrixView<T> a, std::span<Index> ipiv, Index* info);

}  // namespace cpu

/// The same operations on GPU memory. They only enqueue work.
namespace gpu {

template <Scalar T>
void gemm(Stream& stream, Op op_a, Op op_b, T alpha, Input<T> a, Input<T> b, T beta,
          MatrixView<T> c);

template <Scalar T>
void trsm(Stream& stream, Factor factor, Op op, Input<T> lu, MatrixView<T> b);

template <Scalar T>
void laswp(Stream& stream, Direction direction, std::span<const Index> ipiv, MatrixView<T> a);

template <Scalar T>
void getrf(Stream& stream, MatrixView<T> a, std::span<Index> ipiv, Index* info);

}  // namespace gpu
}  // namespace tessera
