#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "drivers/support/workloads.hpp"

namespace tessera::benchmarks {

/// A product whose output can lose its pages between calls, as if it were allocated for each.
template <Scalar T>
struct HostProduct : drivers::Multiplication<T> {
  void reset() {
    drivers::Multiplication<T>::reset();
    void* first = this->c.data;
    std::size_t bytes = sizeof(T) * this->c.ld * this->c.columns;
    const std::size_t page = getpagesize();
    if (is_fresh && std::align(page, page, first, bytes) != nullptr)
      madvise(first, bytes - bytes % page, MADV_DONTNEED);
  }

  bool is_fresh;
};

}  // namespace tessera::benchmarks
