#include "codelets/cuda/own_kernels.hpp"
#include "codelets/solve_by_halves.hpp"
#include "runtime/cuda/native.hpp"

namespace tessera::gpu {

template <Scalar T>
void gemm(Stream& stream, Op op_a, Op op_b, T alpha, Input<T> a, Input<T> b, T beta,
          MatrixView<T> c) {
  const auto native_alpha = native_value(alpha);
  const auto native_beta = native_value(beta);
  check(cublas_gemm<T>(stream.blas(), native(op_a), native(op_b), c.rows, c.columns,
                       op_a == Op::none ? a.columns : a.rows, &native_alpha, native(a.data), a.ld,
                       native(b.data), b.ld, &native_beta, native(c.data), c.ld));
}

template <Scalar T>
void trsm(Stream& stream, Factor factor, Op op, Input<T> lu, MatrixView<T> b) {
  solve_by_halves(stream, factor, op, lu, b, leaf_width,
                  [&](Input<T> lu, MatrixView<T> b) { solve_leaf(stream, factor, op, lu, b); });
}

TESSERA_INSTANTIATE(gemm);
TESSERA_INSTANTIATE(trsm);

}  // namespace tessera::gpu
