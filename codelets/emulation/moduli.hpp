/// The moduli of the integer products, and the weights that put their results together again.
#pragma once

#include <array>

#include "runtime/emulation.hpp"

namespace tessera::emulation {

__extension__ using Wide = unsigned __int128;
__extension__ using SignedWide = __int128;

/// For numbers of one or two parts: pairwise coprime, with products of 110 and 111 bits. The second
/// set each have two square roots of -1, so that two real products make a complex one.
template <int parts>
constexpr std::array moduli{256, 255, 253, 251, 247, 241, 239, 233, 229, 227, 223, 217, 211, 199};
template <>
inline constexpr std::array moduli<2>{241, 233, 229, 221, 205, 197, 193, 181,
                                      173, 157, 149, 137, 113, 109, 101};

template <int parts>
constexpr Wide product_of_moduli = [] {
  Wide product = 1;
  for (const int modulus : moduli<parts>) product *= modulus;
  return product;
}();

/// One integer product. It takes x + iy to x + root y, which keeps sums and products.
struct Plane {
  unsigned modulus;
  unsigned root;
  std::array<Wide, 2> weights;  ///< Of its result, in the real and the imaginary part.
};

/// The x with factor x = 1, or zero.
constexpr unsigned inverse(Wide factor, unsigned modulus) {
  for (unsigned x = 1; x < modulus; ++x)
    if (factor % modulus * x % modulus == 1) return x;
  return 0;
}

template <int parts>
constexpr Plane make_plane(int index) {
  const unsigned modulus = moduli<parts>[index / parts];
  unsigned root = 0;
  while (parts == 2 && (root * root + 1) % modulus != 0) ++root;
  if (index % parts == 1) root = modulus - root;
  const Wide others = product_of_moduli<parts> / modulus;
  return {
      modulus,
      root,
      {others * inverse(others * parts, modulus), others * inverse(others * 2 * root, modulus)}};
}

template <int parts>
constexpr int plane_count = parts* std::ssize(moduli<parts>);
static_assert(plane_count<1> == planes(precision<double>) &&
              plane_count<2> == planes(precision<std::complex<double>>));

}  // namespace tessera::emulation
