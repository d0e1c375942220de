#include "codelets/cuda/own_kernels.hpp"
#include "codelets/eliminate.hpp"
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
  const bool lower = factor == Factor::unit_lower;
  if (lower && op == Op::none)
    return solve_unit_lower_by_halves(
        stream, lu, b, leaf_width, [&](Input<T> l, MatrixView<T> b) { solve_leaf(stream, l, b); });
  const auto one = native_value(T(1));
  check(by_precision<T>(cublasStrsm_64, cublasDtrsm_64, cublasCtrsm_64, cublasZtrsm_64)(
      stream.blas(), CUBLAS_SIDE_LEFT, lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER,
      native(op), lower ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, b.rows, b.columns, &one,
      native(lu.data), lu.ld, native(b.data), b.ld));
}

TESSERA_INSTANTIATE(gemm);
TESSERA_INSTANTIATE(trsm);

}  // namespace tessera::gpu
