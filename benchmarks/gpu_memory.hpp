#pragma once

namespace tessera::benchmarks {

/// Bytes on all the GPUs, whichever process holds them.
double gpu_memory_in_use();

}  // namespace tessera::benchmarks
