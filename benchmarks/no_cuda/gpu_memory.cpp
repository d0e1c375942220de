#include "benchmarks/gpu_memory.hpp"

namespace tessera::benchmarks {

double gpu_memory_in_use() { return 0; }

}  // namespace tessera::benchmarks
