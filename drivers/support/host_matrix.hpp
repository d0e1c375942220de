#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <tessera/matrix_view.hpp>

namespace tessera::drivers {

/// A zeroed matrix in plain heap memory. Its pages are first touched by whoever fills them.
template <Scalar T>
class HostMatrix : public MatrixView<T> {
 public:
  HostMatrix() = default;
  HostMatrix(Index rows, Index columns, Index padding = 0)
      : MatrixView<T>(nullptr, rows, columns, rows + padding),
        memory_(std::calloc(std::max<Index>(this->ld * columns, 1), sizeof(T))) {
    if (!memory_) throw std::bad_alloc();
    this->data = static_cast<T*>(memory_.get());
  }

  [[nodiscard]] MatrixView<T> view() const { return *this; }

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };
  std::unique_ptr<void, Free> memory_;
};

/// Calls body.operator()<T>() for the type with BLAS's letter s, d, c or z.
auto with_type(char letter, auto body) {
  if (letter == 's') return body.template operator()<float>();
  if (letter == 'c') return body.template operator()<std::complex<float>>();
  if (letter == 'z') return body.template operator()<std::complex<double>>();
  return body.template operator()<double>();
}

}  // namespace tessera::drivers
