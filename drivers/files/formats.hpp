#pragma once

#include <complex>
#include <cstdio>
#include <istream>
#include <memory>
#include <tessera/matrix_view.hpp>
#include <variant>

namespace tessera::drivers {

struct Header {
  Index rows = 0;
  Index columns = 0;
  bool is_complex = false;
  bool is_single = false;
  bool is_vector = false;  ///< A one-dimensional array, which reads as a column.
};

using AnyMatrix = std::variant<MatrixView<float>, MatrixView<double>,
                               MatrixView<std::complex<float>>, MatrixView<std::complex<double>>>;

/// A file format. Construction reads the header. Errors are std::invalid_argument, and say where
/// in the file they are but not which file.
class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  /// Fills a zeroed matrix of the header's size, which is complex if the file is.
  virtual void read(AnyMatrix target) = 0;

  Header header;
};

std::unique_ptr<Reader> read_matrix_market(std::istream& in);
std::unique_ptr<Reader> read_npy(std::istream& in);

void write_matrix_market(std::FILE* out, AnyMatrix matrix);
void write_npy(std::FILE* out, AnyMatrix matrix, bool as_vector);

/// Rounds a value to T. Returns false if it is finite but too large for T.
template <Scalar T>
bool narrow(std::complex<double> value, T& result) {
  if constexpr (is_complex<T>)
    result = T(value);
  else
    result = static_cast<T>(value.real());
  return std::isinf(std::real(result)) == std::isinf(value.real()) &&
         std::isinf(std::imag(result)) == std::isinf(value.imag());
}

}  // namespace tessera::drivers
