#pragma once

#include <string>
#include <tessera/matrix_view.hpp>

namespace tessera::benchmarks {

/// A routine of an NVBLAS with these settings, which sends every call to the first GPU.
void* nvblas_symbol(const std::string& name, Index tile, bool pin);

}  // namespace tessera::benchmarks
