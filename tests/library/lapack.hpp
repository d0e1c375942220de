/// The system's BLAS and LAPACK, as the oracle. They share no code with the library under test.
#pragma once

#include <tessera/matrix_view.hpp>
#include <vector>

#include "runtime/precision.hpp"

extern "C" {
using Gemm = void(const char*, const char*, const int*, const int*, const int*, const void*,
                  const void*, const int*, const void*, const int*, const void*, void*, const int*,
                  std::size_t, std::size_t);
using Getrf = void(const int*, const int*, void*, const int*, int*, int*);
Gemm sgemm_, dgemm_, cgemm_, zgemm_;
Getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
}

namespace tessera::lapack {

struct Int {
  Int(Index value) : value(static_cast<int>(value)) {}
  operator const int*() const { return &value; }
  int value;
};

template <Scalar T>
void gemm(Op op_a, Op op_b, T alpha, MatrixView<T> a, MatrixView<T> b, T beta, MatrixView<T> c) {
  const auto letter = [](Op op) { return &"NTC"[static_cast<int>(op)]; };
  by_precision<T>(sgemm_, dgemm_, cgemm_, zgemm_)(
      letter(op_a), letter(op_b), Int(c.rows), Int(c.columns),
      Int(op_a == Op::none ? a.columns : a.rows), &alpha, a.data, Int(a.ld), b.data, Int(b.ld),
      &beta, c.data, Int(c.ld), 1, 1);
}

struct Pivoting {
  std::vector<Index> ipiv;
  Index info;
};

template <Scalar T>
Pivoting getrf(MatrixView<T> a) {
  std::vector<int> ipiv(std::min(a.rows, a.columns));
  int info = 0;
  by_precision<T>(sgetrf_, dgetrf_, cgetrf_, zgetrf_)(Int(a.rows), Int(a.columns), a.data,
                                                      Int(a.ld), ipiv.data(), &info);
  return {{ipiv.begin(), ipiv.end()}, info};
}

}  // namespace tessera::lapack
