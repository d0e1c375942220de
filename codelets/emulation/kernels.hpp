/// Emulation's kernels, declared as those of codelets/kernels.hpp are.
#pragma once

#include <span>

#include "codelets/emulation/arithmetic.hpp"
#include "codelets/forms.hpp"

namespace tessera::emulation {

/// The rows of op(a), or the columns of op(b), as far as one tile holds them.
template <int parts>
struct Piece {
  template <Scalar T>
  Piece(Side side, Op op, MatrixView<const T> tile)
      : data(reinterpret_cast<const double*>(tile.data)),
        lines(static_cast<int>(tile.rows)),
        depth(static_cast<int>(tile.columns)),
        term_stride(tile.ld),
        is_conjugate(op == Op::conjugate_transpose) {
    if ((side == Side::left) == (op == Op::none)) return;
    std::swap(lines, depth);
    std::swap(line_stride, term_stride);
  }

  /// Zero past the last term.
  TESSERA_ANYWHERE Number<parts> operator()(int line, int term) const {
    if (term >= depth) return {};
    const double* x = data + parts * (line * line_stride + term * term_stride);
    if constexpr (parts == 1)
      return {x[0]};
    else
      return {x[0], is_conjugate ? -x[1] : x[1]};
  }

  const double* data;
  int lines;
  int depth;
  Index line_stride = 1;
  Index term_stride;
  bool is_conjugate;
};

/// Equal matrices side by side, one for each plane. A line's residues are a column.
template <class Element>
struct Planes {
  Planes(MatrixView<Element> all, int count)
      : data(all.data), ld(all.ld), stride(all.columns / count * all.ld), count(count) {}

  TESSERA_ANYWHERE Element& operator()(int plane, Index row, Index column) const {
    return data[plane * stride + row + column * ld];
  }

  Element* data;
  Index ld;
  Index stride;
  int count;
};

}  // namespace tessera::emulation

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be in parentheses
#define TESSERA_DECLARE_EMULATION(Device)                                                          \
  /* Adds a piece to its lines' norms, or starts them. */                                          \
  template <int parts>                                                                             \
  void measure(Device, emulation::Piece<parts>, bool is_first, emulation::Line* lines);            \
  /* Writes padded(depth) residues a line, and adds to the lines' damage. */                       \
  template <int parts>                                                                             \
  void convert(Device, emulation::Piece<parts>, double least_large, emulation::Line* lines,        \
               emulation::Planes<std::int8_t>);                                                    \
  /* Gives the device the lines' flaws as its `info`. */                                           \
  void guard(Device, std::span<const emulation::Line>, Index reals);                               \
  /* The m x n product of k residues a line, in each plane. */                                     \
  void multiply_residues(Device, Index m, Index n, Index k,                                        \
                         emulation::Planes<const std::int8_t> a,                                   \
                         emulation::Planes<const std::int8_t> b, emulation::Planes<std::int32_t>); \
  /* c = alpha x + beta c, where x is what those products stand for. */                            \
  template <Scalar T>                                                                              \
  void reconstruct(Device, T alpha, emulation::Planes<const std::int32_t>,                         \
                   const emulation::Line* rows, const emulation::Line* columns, T beta,            \
                   MatrixView<T> c)
// NOLINTEND(bugprone-macro-parentheses)

#define TESSERA_INSTANTIATE_EMULATION           \
  TESSERA_INSTANTIATE_FOR(measure, 1);          \
  TESSERA_INSTANTIATE_FOR(measure, 2);          \
  TESSERA_INSTANTIATE_FOR(convert, 1);          \
  TESSERA_INSTANTIATE_FOR(convert, 2);          \
  TESSERA_INSTANTIATE_FOR(reconstruct, double); \
  TESSERA_INSTANTIATE_FOR(reconstruct, std::complex<double>)

namespace tessera::cpu {
TESSERA_DECLARE_EMULATION(Cores);
}
namespace tessera::gpu {
TESSERA_DECLARE_EMULATION(Stream&);
}
