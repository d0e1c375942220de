#include "benchmarks/gpu_memory.hpp"

#include "runtime/cuda/owners.hpp"

namespace tessera::benchmarks {

double gpu_memory_in_use() {
  int count = 0;
  gpu::check(cudaGetDeviceCount(&count));
  double bytes = 0;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    const gpu::CurrentDevice device(ordinal);
    std::size_t free = 0;
    std::size_t total = 0;
    gpu::check(cudaMemGetInfo(&free, &total));
    bytes += total - free;
  }
  return bytes;
}

}  // namespace tessera::benchmarks
