/// Emulation's work on single numbers, for cores and GPUs alike. docs/emulation.md has the method
/// and the proof of its bound.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <utility>

#include "codelets/emulation/moduli.hpp"

#ifdef __CUDACC__
#define TESSERA_ANYWHERE __host__ __device__ __forceinline__
#else
#define TESSERA_ANYWHERE inline
#endif

namespace tessera::emulation {

template <class T>
constexpr int parts_of = std::same_as<T, double> ? 1 : 2;

template <int parts>
using Number = std::array<double, parts>;

/// The longest that a scaled line may be. The product of two then lies strictly within half the
/// moduli's product, with room for rounding.
template <int parts>
TESSERA_ANYWHERE double radius() {
  constexpr auto half = static_cast<double>(product_of_moduli<parts>) / 2;
  return 0.998 * std::sqrt(half);
}

/// A 2-norm that neither overflows nor underflows: the root of `squares`, times 2^exponent.
struct Norm {
  double squares;  ///< NaN once it has met Inf, NaN or a subnormal number.
  int exponent;

  TESSERA_ANYWHERE static Norm zero() { return {0, DBL_MIN_EXP - 1}; }

  TESSERA_ANYWHERE void add(double x) {
    if (x == 0) return;
    if (!(std::abs(x) >= DBL_MIN && std::abs(x) <= DBL_MAX)) {
      squares = NAN;
      return;
    }
    double scaled = std::ldexp(x, -exponent);
    if (std::abs(scaled) >= 2) {
      raise_to(std::ilogb(x));
      scaled = std::ldexp(x, -exponent);
    }
    squares += scaled * scaled;
  }

  TESSERA_ANYWHERE void add(Norm more) {
    raise_to(more.exponent);
    more.raise_to(exponent);
    squares += more.squares;
  }

 private:
  TESSERA_ANYWHERE void raise_to(int least) {
    if (least <= exponent) return;
    squares = std::ldexp(squares, 2 * (exponent - least));
    exponent = least;
  }
};

/// What a line's rounding to integers has done, by counts of real numbers.
struct Damage {
  int rounded;
  int small;
};

/// What the guard holds against some lines.
enum Flaws : int { irregular = 1, inexact = 2, uneven = 4 };

/// Whether the product of lines with these flaws between them meets the bound of native GEMM.
constexpr bool is_safe(Index flaws) {
  return (flaws & irregular) == 0 && (flaws & (inexact | uneven)) != (inexact | uneven);
}

/// What is known of a row of a, or a column of b, over one stretch of the sum.
struct Line {
  Norm norm;
  int shift;  ///< The power of two by which it is scaled.
  Damage damage;

  template <int parts>
  TESSERA_ANYWHERE static Line with(Norm norm) {
    const int shift = norm.squares > 0
                          ? std::ilogb(radius<parts>() / std::sqrt(norm.squares)) - norm.exponent
                          : 0;
    return {norm, shift, {}};
  }

  /// `reals` is the count of its real numbers.
  [[nodiscard]] TESSERA_ANYWHERE int flaws(Index reals) const {
    return (std::isnan(norm.squares) ? irregular : 0) | (damage.rounded > 0 ? inexact : 0) |
           (norm.squares > 0 && 3 * Index{damage.small} > reals ? uneven : 0);
  }
};
static_assert(sizeof(Line) == line_bytes);

/// Rounding two scaled lines costs their product at most sqrt(reals) radius. If two thirds of each
/// reach this size, a third of the terms reach its square, and so that loss is within native GEMM's
/// bound, less the three roundings that follow.
template <int parts>
double least_large(Index terms) {
  const double allowed = std::max(terms - 3.0, 0.0) * DBL_EPSILON / 2 / std::sqrt(parts);
  return std::sqrt(3 * radius<parts>() / (allowed * std::sqrt(parts * terms)));
}

/// A scaled and rounded number, in limbs so short that 32 bits suffice for its residues.
template <int parts>
class Integer {
 public:
  Integer() = default;

  TESSERA_ANYWHERE Integer(Number<parts> x, int shift, double least_large, Damage& damage) {
    for (int part = 0; part < parts; ++part) {
      const double scaled = std::ldexp(x[part], shift);
      const double whole = std::rint(scaled);
      damage.rounded += whole != scaled || (whole == 0 && x[part] != 0);
      damage.small += std::abs(scaled) < least_large;
      const long long value = std::llrint(whole);
      limbs_[part] = {static_cast<unsigned>(value % limb),
                      static_cast<unsigned>(value / limb % limb),
                      static_cast<unsigned>(value / limb / limb)};
    }
  }

  /// Centred on zero.
  template <int index>
  [[nodiscard]] TESSERA_ANYWHERE std::int8_t residue() const {
    constexpr Plane plane = make_plane<parts>(index);
    constexpr unsigned modulus = plane.modulus;
    // A multiple of the modulus makes up for negative limbs, which wrap around.
    unsigned sum = (modulus << 23) + modulus / 2;
    for (unsigned part = 0; part < parts; ++part) {
      unsigned place = part == 0 ? 1 : plane.root;
      for (const unsigned digit : limbs_[part]) {
        sum += digit * place;
        place = place * limb % modulus;
      }
    }
    return static_cast<std::int8_t>(sum % modulus - modulus / 2);
  }

 private:
  static constexpr int limb = 1 << 19;
  std::array<std::array<unsigned, 3>, parts> limbs_{};
};

template <class Visitor, int... index>
TESSERA_ANYWHERE void visit_each(Visitor visit, std::integer_sequence<int, index...>) {
  (visit(std::integral_constant<int, index>{}), ...);
}

/// Calls visit(index) with a constant, so that no modulus needs a division.
template <int parts, class Visitor>
TESSERA_ANYWHERE void for_each_plane(Visitor visit) {
  visit_each(visit, std::make_integer_sequence<int, plane_count<parts>>{});
}

/// The Chinese remainder theorem: the exact product of two scaled lines, from that of their
/// residues in each plane; then rounded once, and scaled back.
template <int parts>
TESSERA_ANYWHERE Number<parts> combine(const std::int32_t* first, Index plane_stride, int shift) {
  std::array<Wide, parts> sums{};
  for_each_plane<parts>([&](auto index) {
    constexpr Plane plane = make_plane<parts>(decltype(index)::value);
    const unsigned residue = (first[index * plane_stride] + (plane.modulus << 23)) % plane.modulus;
    for (int part = 0; part < parts; ++part) sums[part] += plane.weights[part] * residue;
  });

  constexpr Wide period = product_of_moduli<parts>;
  constexpr double periods_per_top = 0x1p64 / static_cast<double>(period);
  Number<parts> x;
  for (int part = 0; part < parts; ++part) {
    const auto top = static_cast<double>(static_cast<std::uint64_t>(sums[part] >> 64));
    const auto periods = static_cast<unsigned>(std::rint(top * periods_per_top));
    const auto exact = static_cast<SignedWide>(sums[part] - period * periods);
    x[part] = std::ldexp(static_cast<double>(exact), -shift);
  }
  return x;
}

/// c = alpha x + beta c, by BLAS's rules.
template <class T>
TESSERA_ANYWHERE void update(T alpha, Number<parts_of<T>> x, T beta, T& c) {
  T term = x[0];
  if constexpr (parts_of<T> == 2) term = T(x[0], x[1]);
  if (alpha != T(1)) term *= alpha;
  c = beta == T(0) ? term : term + (beta == T(1) ? c : beta * c);
}

}  // namespace tessera::emulation
