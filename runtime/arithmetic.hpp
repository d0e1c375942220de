#pragma once

#include <tessera/matrix_view.hpp>

namespace tessera {

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index multiple) { return ceil_div(a, multiple) * multiple; }

constexpr Index KiB = 1024;
constexpr Index MiB = 1024 * KiB;
constexpr Index GiB = 1024 * MiB;

}  // namespace tessera
