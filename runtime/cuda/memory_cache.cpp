#include "runtime/cuda/memory_cache.hpp"

#include <algorithm>

#include "runtime/arithmetic.hpp"

namespace tessera::gpu {
namespace {

/// Free memory, less what cuBLAS's kernels and the rest of the program may soon need.
Index available_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  if (cudaMemGetInfo(&free, &total) != cudaSuccess) return 0;
  return static_cast<Index>(free - free / 32) - 512 * MiB;
}

}  // namespace

runtime::GpuBuffer MemoryCache::reserve(Index wanted, Index limit) {
  wanted = std::min(wanted, limit);
  const CurrentDevice device(ordinal_);
  const std::scoped_lock first_in_line(queue_);
  std::unique_lock lock(mutex_);
  Index size = 0;
  for (;; returned_.wait(lock)) {
    const auto fitting = unused_.lower_bound(wanted);
    if (fitting != unused_.end() && fitting->first <= limit - lent_) {
      auto entry = unused_.extract(fitting);
      return lend(std::move(entry.mapped()), entry.key());
    }
    unused_.clear();
    size = std::min({wanted, limit - lent_, available_memory()});
    if (size == wanted || lent_ == 0) break;
  }
  // Another process may take the memory first.
  for (; size > 0; size /= 2) {
    void* memory = nullptr;
    if (cudaMalloc(&memory, size) == cudaSuccess) return lend(DeviceMemory(memory), size);
    cudaGetLastError();
  }
  return {};
}

runtime::GpuBuffer MemoryCache::lend(DeviceMemory memory, Index size) {
  lent_ += size;
  const auto recycle = [this, size](std::byte* data) {
    const std::scoped_lock lock(mutex_);
    unused_.emplace(size, data);
    lent_ -= size;
    returned_.notify_all();
  };
  return {{static_cast<std::byte*>(memory.release()), recycle}, size};
}

void MemoryCache::clear() {
  const std::scoped_lock lock(mutex_);
  unused_.clear();
}

}  // namespace tessera::gpu
