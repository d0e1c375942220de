// Far slower than a core's own arithmetic. These let a machine with no GPU test the method.
#include <numeric>

#include "codelets/emulation/kernels.hpp"

namespace tessera::cpu {

using emulation::Line;
using emulation::Piece;
using emulation::Planes;

template <int parts>
void measure(Cores, Piece<parts> piece, bool is_first, Line* lines) {
  for (int line = 0; line < piece.lines; ++line) {
    emulation::Norm norm = is_first ? emulation::Norm::zero() : lines[line].norm;
    for (int term = 0; term < piece.depth; ++term)
      for (const double x : piece(line, term)) norm.add(x);
    lines[line] = Line::with<parts>(norm);
  }
}

template <int parts>
void convert(Cores, Piece<parts> piece, double least_large, Line* lines,
             Planes<std::int8_t> residues) {
  for (int line = 0; line < piece.lines; ++line)
    for (int term = 0; term < emulation::padded(piece.depth); ++term) {
      emulation::Integer<parts> x;
      if (term < piece.depth)
        x = {piece(line, term), lines[line].shift, least_large, lines[line].damage};
      emulation::for_each_plane<parts>(
          [&](auto plane) { residues(plane, term, line) = x.template residue<plane>(); });
    }
}

void guard(Cores cores, std::span<const Line> lines, Index reals) {
  for (const Line& line : lines) *cores.info |= line.flaws(reals);
}

void multiply_residues(Cores, Index m, Index n, Index k, Planes<const std::int8_t> a,
                       Planes<const std::int8_t> b, Planes<std::int32_t> c) {
  for (int plane = 0; plane < c.count; ++plane)
    for (Index j = 0; j < n; ++j)
      for (Index i = 0; i < m; ++i)
        c(plane, i, j) =
            std::inner_product(&a(plane, 0, i), &a(plane, 0, i) + k, &b(plane, 0, j), 0);
}

template <Scalar T>
void reconstruct(Cores, T alpha, Planes<const std::int32_t> products, const Line* rows,
                 const Line* columns, T beta, MatrixView<T> c) {
  for (Index j = 0; j < c.columns; ++j)
    for (Index i = 0; i < c.rows; ++i)
      emulation::update(alpha,
                        emulation::combine<emulation::parts_of<T>>(
                            &products(0, i, j), products.stride, rows[i].shift + columns[j].shift),
                        beta, c(i, j));
}

TESSERA_INSTANTIATE_EMULATION;

}  // namespace tessera::cpu
