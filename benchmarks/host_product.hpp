#pragma once

#include "drivers/support/page_advice.hpp"
#include "drivers/support/workloads.hpp"

namespace tessera::benchmarks {

/// A product whose output can lose its pages between calls, as if it were allocated for each.
template <Scalar T>
struct HostProduct : drivers::Multiplication<T> {
  void reset() {
    drivers::Multiplication<T>::reset();
    if (is_fresh) drivers::advise_pages(this->c.view(), MADV_DONTNEED);
  }

  bool is_fresh;
};

}  // namespace tessera::benchmarks
