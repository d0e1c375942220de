/// What the planner and the codelets agree on when a double product is built from 8-bit ones.
#pragma once

#include "runtime/arithmetic.hpp"
#include "runtime/precision.hpp"

namespace tessera::emulation {

template <class T>
concept Emulable = std::same_as < Real<T>,
double > ;

/// The integer products that stand for one of doubles or of double complex numbers.
constexpr int planes(Precision precision) { return precision.bytes == sizeof(double) ? 14 : 30; }

/// Of the task that computes them, whose model the planner reads.
constexpr const char* product_name = "gemm_int8";

/// Integer kernels want their sizes in these multiples.
constexpr Index padded(Index size) { return round_up(size, 16); }

/// Of a stretch, so that sums of residues stay well within 32 bits; and of a tile's edges.
constexpr Index most_terms = 32768;
constexpr Index line_bytes = 32;
/// One is reconstructed while the other is multiplied.
constexpr Index products_in_flight = 2;

/// A matrix that lives only where its tasks run.
struct Scratch {
  Index column_bytes = 0;
  Index columns = 0;
};

/// For one of the two factors. A strip is one tile's rows of a, or columns of b, over a stretch.
struct Strips {
  Index count = 0;  ///< That each GPU keeps.
  Scratch lines;
  Scratch residues;
};

struct Layout {
  Index stretch = 0;  ///< The tiles along k that one integer product spans; zero for none.
  Index steps = 0;    ///< How many of LU's steps have their updates gathered into stretches.
  Strips left;
  Strips right;
  Scratch products;
  Index gpu_bytes = 0;  ///< For all the scratch.
};

}  // namespace tessera::emulation
