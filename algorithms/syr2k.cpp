#include "algorithms/algorithms.hpp"
#include "algorithms/product_order.hpp"
#include "codelets/multiply.hpp"
#include "codelets/symmetric.hpp"

namespace tessera::algorithms {

template <Scalar T>
void syr2k(Symmetry s, Op op, T alpha, const InputGrid<T>& a, const InputGrid<T>& b, T beta,
           const TileGrid<T>& c) {
  const Index k = under(op, a.tile_rows(), a.tile_columns()).second;
  for_each_term(c, s.uplo, k, beta, [&](Index i, Index j, Index l, T factor, Priority priority) {
    const auto row = [&](const InputGrid<T>& x, Index index) { return x.under(op, index, l); };
    if (i == j)
      return codelets::add_pair(s, op, alpha, row(a, i), row(b, i), factor, c(i, i), priority);
    codelets::multiply(op, s.facing(op), alpha, row(a, i), row(b, j), factor, c(i, j), priority);
    codelets::multiply(op, s.facing(op), s.mirrored(alpha), row(b, i), row(a, j), T(1), c(i, j),
                       priority);
  });
}

TESSERA_INSTANTIATE(syr2k);

}  // namespace tessera::algorithms
