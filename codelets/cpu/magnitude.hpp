#pragma once

#include <cmath>
#include <limits>
#include <tessera/matrix_view.hpp>

namespace tessera::cpu {

/// The one that LAPACK pivots by.
template <Scalar T>
Real<T> magnitude(T x) {
  if constexpr (is_complex<T>)
    return std::abs(x.real()) + std::abs(x.imag());
  else
    return std::abs(x);
}

/// That of a subnormal number may overflow.
template <Scalar T>
bool has_reciprocal(T x) {
  return magnitude(x) >= std::numeric_limits<Real<T>>::min();
}

}  // namespace tessera::cpu
