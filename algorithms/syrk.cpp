#include "algorithms/algorithms.hpp"
#include "algorithms/product_order.hpp"
#include "codelets/multiply.hpp"
#include "codelets/symmetric.hpp"

namespace tessera::algorithms {

template <Scalar T>
void syrk(Symmetry s, Op op, T alpha, const InputGrid<T>& a, T beta, const TileGrid<T>& c) {
  const Index k = under(op, a.tile_rows(), a.tile_columns()).second;
  for_each_term(c, s.uplo, k, beta, [&](Index i, Index j, Index l, T factor, Priority priority) {
    if (i == j)
      codelets::add_square(s, op, alpha, a.under(op, i, l), factor, c(i, i), priority);
    else
      codelets::multiply(op, s.facing(op), alpha, a.under(op, i, l), a.under(op, j, l), factor,
                         c(i, j), priority);
  });
}

TESSERA_INSTANTIATE(syrk);

}  // namespace tessera::algorithms
