/// What the routines share between checking their arguments and calling an algorithm.
#pragma once

#include "algorithms/algorithms.hpp"
#include "api/checks.hpp"
#include "codelets/kernels.hpp"
#include "runtime/dispatch.hpp"

namespace tessera {

using runtime::Graph;

/// An operand as it lies in host memory: a row-major one is its transpose. It keeps its marks.
template <class T>
MatrixView<T> stored(const Operand<T>& x) {
  const auto [rows, columns] = under(x.row_major ? Op::transpose : Op::none, x.rows, x.columns);
  MatrixView<T> view(x.resident ? reinterpret_cast<T*>(x.resident->home().data) : x.data, rows,
                     columns, x.ld);
  view.row_major = x.row_major;
  view.resident = x.resident;
  return view;
}

/// `value`, for a matrix that is stored as it is seen; and its opposite for a row-major one.
template <class Flag>
Flag as_stored(Flag value, const auto& x) {
  return x.row_major ? opposite(value) : value;
}

/// Tiles for a product, in which op(matrix) has this part.
enum class Part { left_factor, right_factor, result };

template <class T>
TileGrid<T> cut(Graph& graph, MatrixView<T> matrix, Part part, Op op = Op::none) {
  const runtime::Plan& plan = graph.plan();
  const auto [height, width] = under(op, part == Part::right_factor ? plan.tile_k : plan.tile_m,
                                     part == Part::left_factor ? plan.tile_k : plan.tile_n);
  return {graph, matrix, height, width, Runs::single_tiles, op};
}

constexpr Part factor_on(Side side) {
  return side == Side::left ? Part::left_factor : Part::right_factor;
}

/// c = beta c, or just a triangle of it: all that is left of a product with no terms.
template <Scalar T>
void scale(T beta, MatrixView<T> c, std::optional<Symmetry> part = {}) {
  if (beta == T(1) || c.empty()) return;
  for (Index j = 0; j < c.columns; ++j)
    for (Index i = 0; i < c.rows; ++i) {
      if (part && !holds(part->uplo, i, j)) continue;
      const T old = part && part->hermitian() && i == j ? std::real(c(i, j)) : c(i, j);
      c(i, j) = beta == T(0) ? T(0) : beta * old;
    }
}

/// directly(cores) works in host memory, and submit(graph) on tiles. A problem with no
/// multiply-adds always gets the first.
Future run(const Problem& problem, const Options& options, auto directly, auto submit,
           const auto&... operands) {
  const auto with_info = [&](cpu::Cores cores) {
    Index info = 0;
    cores.info = &info;
    directly(cores);
    return info;
  };
  const std::array matrices{detail::AnyMatrix::of(operands)...};
  return runtime::dispatch(problem, options, {matrices, std::cref(with_info), std::cref(submit)});
}

}  // namespace tessera
