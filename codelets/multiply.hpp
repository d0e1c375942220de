#pragma once

#include "codelets/submit.hpp"

namespace tessera::codelets {

/// c = alpha op_a(a) op_b(b) + beta c.
template <Scalar T>
void multiply(Op op_a, Op op_b, T alpha, InputTiles<T> a, InputTiles<T> b, T beta, Tiles<T> c,
              Priority priority = {}) {
  if (a.empty()) return;
  const double inner = op_a == Op::none ? a.columns() : a.rows();
  submit(
      {"gemm", precision<T>, Role::product, inner * c.rows() * c.columns(), priority},
      [=](auto& device, auto a, auto b, auto c) { gemm(device, op_a, op_b, alpha, a, b, beta, c); },
      a, b, beta == T(0) ? c.overwritten() : c);
}

}  // namespace tessera::codelets
