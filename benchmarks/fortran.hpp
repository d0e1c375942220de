/// Calls through Fortran's BLAS interface, to a library found at run time.
#pragma once

#include "benchmarks/peers.hpp"

namespace tessera::benchmarks {

template <Scalar T>
std::string fortran_name(const std::string& routine) {
  return precision<T>.letter + routine + '_';
}

/// Passes arrays as they are, sizes as 32-bit integers, and everything else by address.
void call_fortran(void* routine, auto... arguments) {
  const auto narrow = []<class A>(A argument) {
    return static_cast<std::conditional_t<std::same_as<A, Index>, int, A>>(argument);
  };
  const auto address = []<class A>(const A& argument) -> const void* {
    if constexpr (std::is_pointer_v<A>)
      return argument;
    else
      return &argument;
  };
  reinterpret_cast<void (*)(decltype(address(arguments))...)>(routine)(
      address(narrow(arguments))...);
}

template <Scalar T>
void call_gemm(void* gemm, Multiplication<T>& p) {
  const auto letter = [](Op op) { return "NTC"[static_cast<int>(op)]; };
  const auto [m, n, k] = p.shape();
  call_fortran(gemm, letter(p.op_a), letter(p.op_b), m, n, k, p.alpha, p.a.data, p.a.ld, p.b.data,
               p.b.ld, p.beta, p.c.data, p.c.ld);
}

template <Scalar T>
std::function<void()> structured_call(void* routine, Structured<T>& w) {
  const Index n = w.c.rows;
  const char side = w.side == Side::left ? 'L' : 'R';
  const char uplo = w.uplo == Uplo::lower ? 'L' : 'U';
  const auto with = [routine](auto... arguments) {
    return [=] { call_fortran(routine, arguments...); };
  };
  // A complex one begins with a real one, so it also serves the Hermitian updates.
  const T one = 1;
  static int info = 0;
  if (w.routine == "potrf") return with(uplo, n, w.c.data, w.c.ld, &info);
  if (w.routine == "getri")
    return [=, &w, ipiv = std::vector<int>(w.ipiv.begin(), w.ipiv.end()),
            work = std::vector<T>(256 * n)]() mutable {
      call_fortran(routine, n, w.c.data, w.c.ld, ipiv.data(), work.data(), std::ssize(work), &info);
    };
  if (w.routine.starts_with("tr"))
    return with(side, uplo, 'N', 'N', n, n, one, w.a.data, w.a.ld, w.c.data, w.c.ld);
  if (w.routine.ends_with("mm"))
    return with(side, uplo, n, n, one, w.a.data, w.a.ld, w.b.data, w.b.ld, one, w.c.data, w.c.ld);
  if (w.b.empty()) return with(uplo, 'N', n, n, one, w.a.data, w.a.ld, one, w.c.data, w.c.ld);
  return with(uplo, 'N', n, n, one, w.a.data, w.a.ld, w.b.data, w.b.ld, one, w.c.data, w.c.ld);
}

}  // namespace tessera::benchmarks
