#include <fmt/compile.h>

#include "drivers/files/formats.hpp"
#include "drivers/files/lines.hpp"
#include "drivers/support/parallel.hpp"
#include "runtime/arithmetic.hpp"

namespace tessera::drivers {
namespace {

class MatrixMarketReader final : public Reader {
 public:
  explicit MatrixMarketReader(std::istream& in) : lines_(in) {
    if (!lines_.next()) lines_.fail("the file is empty");
    if (const std::string& banner = lines_.word("");
        banner != "%%matrixmarket" && banner != "%matrixmarket")
      lines_.fail("this is neither a .npy file nor a Matrix Market file, which starts with {}",
                  "%%MatrixMarket");
    lines_.one_of("the object", {"matrix"});
    is_coordinate_ = lines_.one_of("the format", {"array", "coordinate"}) == "coordinate";
    const std::string field = lines_.one_of(
        "the field", {"real", "double", "integer", "unsigned-integer", "complex", "pattern"});
    header.is_complex = field == "complex";
    is_pattern_ = field == "pattern";
    if (is_pattern_ && !is_coordinate_) lines_.fail("an array cannot be a pattern");
    const std::string symmetry =
        lines_.one_of("the symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"});
    is_mirrored_ = symmetry != "general";
    is_skew_ = symmetry == "skew-symmetric";
    is_hermitian_ = symmetry == "hermitian";
    lines_.expect_end();

    if (!lines_.next_data()) lines_.fail("the file ends before the matrix's size");
    header.rows = count("the number of rows");
    header.columns = count("the number of columns");
    if (is_coordinate_) entries_ = count("the number of entries");
    lines_.expect_end();
    if (is_mirrored_ && header.rows != header.columns)
      lines_.fail("a {} matrix must be square", symmetry);
  }

  void read(AnyMatrix target) override {
    std::visit([this](auto a) { is_coordinate_ ? read_coordinates(a) : read_array(a); }, target);
    if (lines_.next_data()) lines_.fail("more than the {} entries that were declared", entries_);
  }

 private:
  Index count(std::string_view what) {
    const auto value = lines_.number<Index>(what);
    if (value < 0) lines_.fail("{} is negative", what);
    return value;
  }

  Index index(std::string_view what, Index size) {
    const auto value = lines_.number<Index>(what);
    if (value < 1 || value > size) lines_.fail("{} of {} is outside 1 to {}", what, value, size);
    return value - 1;
  }

  void next_entry() {
    if (!lines_.next_data())
      lines_.fail("the file ends after {} of its {} entries", entries_read_, entries_);
    ++entries_read_;
  }

  template <Scalar T>
  void read_array(MatrixView<T> a) {
    entries_ = is_mirrored_ ? a.rows * (a.rows + (is_skew_ ? -1 : 1)) / 2 : a.rows * a.columns;
    for (Index j = 0; entries_read_ < entries_; ++j)
      for (Index i = is_mirrored_ ? j + is_skew_ : 0; i < a.rows; ++i) {
        next_entry();
        read_value(a, i, j);
      }
  }

  template <Scalar T>
  void read_coordinates(MatrixView<T> a) {
    bool any_above = false;
    bool any_below = false;
    while (entries_read_ < entries_) {
      next_entry();
      const Index i = index("a row index", a.rows);
      const Index j = index("a column index", a.columns);
      any_above |= i < j;
      any_below |= i > j;
      if (is_mirrored_ && any_above && any_below && i != j && a(i, j) != T(0))
        lines_.fail("this entry is already given, and a symmetric file holds one triangle only");
      read_value(a, i, j);
    }
  }

  /// Entries that a file repeats add up, as in an assembled stiffness matrix.
  template <Scalar T>
  void read_value(MatrixView<T> a, Index i, Index j) {
    std::complex<double> value = is_pattern_ ? 1 : lines_.number<double>("a number");
    if (header.is_complex) value.imag(lines_.number<double>("an imaginary part"));
    lines_.expect_end();
    if (i == j && is_skew_ && value != 0.0)
      lines_.fail("a skew-symmetric matrix has zeros on its diagonal");

    if (a(i, j) != T(0)) value += a(i, j);
    if (!narrow(value, a(i, j))) lines_.fail("the value is too large for single precision");
    if (!is_mirrored_ || i == j) return;
    if (is_hermitian_) value = std::conj(value);
    narrow(is_skew_ ? -value : value, a(j, i));
  }

  Lines lines_;
  bool is_coordinate_ = false;
  bool is_pattern_ = false;
  bool is_mirrored_ = false;
  bool is_skew_ = false;
  bool is_hermitian_ = false;
  Index entries_ = 0;
  Index entries_read_ = 0;
};

/// Those from `first` to `end`, counted by columns.
template <Scalar T>
void format_elements(MatrixView<T> a, Index first, Index end, fmt::memory_buffer& text) {
  text.clear();
  for (Index index = first; index < end; ++index) {
    const T x = a(index % a.rows, index / a.rows);
    if constexpr (is_complex<T>)
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{} {}\n"), x.real(), x.imag());
    else
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{}\n"), x);
  }
}

}  // namespace

std::unique_ptr<Reader> read_matrix_market(std::istream& in) {
  return std::make_unique<MatrixMarketReader>(in);
}

void write_matrix_market(std::FILE* out, AnyMatrix matrix) {
  const auto write = [out]<Scalar T>(MatrixView<T> a) {
    fmt::print(out, "%%MatrixMarket matrix array {} general\n{} {}\n",
               is_complex<T> ? "complex" : "real", a.rows, a.columns);
    // Formatting takes longer than writing, so the cores share it.
    constexpr Index length = 16384;
    constexpr Index most_pieces = 256;
    const Index count = a.rows * a.columns;
    std::vector<fmt::memory_buffer> pieces;
    for (Index done = 0; done < count; done += length * most_pieces) {
      pieces.resize(std::min(ceil_div(count - done, length), most_pieces));
      for_column_ranges(length, std::ssize(pieces), [&](Index first, Index end) {
        for (Index i = first; i < end; ++i)
          format_elements(a, done + i * length, std::min(done + (i + 1) * length, count),
                          pieces[i]);
      });
      for (const fmt::memory_buffer& text : pieces) std::fwrite(text.data(), 1, text.size(), out);
    }
  };
  std::visit(write, matrix);
}

}  // namespace tessera::drivers
