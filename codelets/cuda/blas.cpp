#include "codelets/cuda/own_kernels.hpp"
#include "codelets/product.hpp"
#include "codelets/solve_by_halves.hpp"
#include "runtime/cuda/native.hpp"

namespace tessera::gpu {
namespace {

/// cuBLAS's fastest kernels load 16 bytes at a time. A large product whose sizes do not allow that
/// loses less by having its odd edges computed apart.
template <Scalar T>
void multiply(Stream& stream, const Product<T>& p) {
  const auto peeled = [&](Index size, auto part) {
    const Index odd = size % (16 / sizeof(T));
    if (odd == 0 || size < 1024) return false;
    multiply(stream, (p.*part)(0, size - odd));
    multiply(stream, (p.*part)(size - odd, odd));
    return true;
  };
  const bool is_large = 1.0 * p.c.rows * p.c.columns * p.depth() > 2e9;
  if (is_large &&
      (peeled(p.c.rows, &Product<T>::rows) || peeled(p.c.columns, &Product<T>::columns) ||
       peeled(p.depth(), &Product<T>::terms)))
    return;

  const auto alpha = native_value(p.alpha);
  const auto beta = native_value(p.beta);
  check(cublas_gemm<T>(stream.blas(), native(p.op_a), native(p.op_b), p.c.rows, p.c.columns,
                       p.depth(), &alpha, native(p.a.data), p.a.ld, native(p.b.data), p.b.ld, &beta,
                       native(p.c.data), p.c.ld));
}

}  // namespace

template <Scalar T>
void gemm(Stream& stream, Op op_a, Op op_b, T alpha, Input<T> a, Input<T> b, T beta,
          MatrixView<T> c) {
  multiply<T>(stream, {op_a, op_b, alpha, a, b, beta, c});
}

template <Scalar T>
void trsm(Stream& stream, Factor factor, Op op, Input<T> lu, MatrixView<T> b) {
  solve_by_halves(stream, factor, op, lu, b, leaf_width,
                  [&](Input<T> lu, MatrixView<T> b) { solve_leaf(stream, factor, op, lu, b); });
}

TESSERA_INSTANTIATE(gemm);
TESSERA_INSTANTIATE(trsm);

}  // namespace tessera::gpu
