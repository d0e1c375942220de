#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <tessera/matrix_view.hpp>

namespace tessera::drivers {

/// madvise, for the pages that lie wholly within a matrix.
template <class T>
void advise_pages(MatrixView<T> a, int advice) {
  const std::size_t page = getpagesize();
  void* first = a.data;
  std::size_t bytes = sizeof(T) * a.ld * a.columns;
  if (std::align(page, page, first, bytes) != nullptr) madvise(first, bytes - bytes % page, advice);
}

}  // namespace tessera::drivers
