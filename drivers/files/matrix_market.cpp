#include <fmt/compile.h>

#include <deque>
#include <future>

#include "drivers/files/formats.hpp"
#include "drivers/files/lines.hpp"
#include "drivers/support/parallel.hpp"
#include "runtime/arithmetic.hpp"

namespace tessera::drivers {
namespace {

class MatrixMarketReader final : public Reader {
 public:
  explicit MatrixMarketReader(std::istream& in) : source_(in) {
    std::string text;
    read_banner(header_line(text, &Lines::next, "the file is empty"));
    read_size(header_line(text, &Lines::next_data, "the file ends before the matrix's size"));
  }

  void read(AnyMatrix target) override {
    std::visit([this](auto a) { is_coordinate_ ? read_coordinates(a) : read_array(a); }, target);
  }

 private:
  struct Entry {
    Index line;
    Index i;
    Index j;
    std::complex<double> value;
  };

  /// Some lines of the file, and their entries up to any that is wrong.
  struct Piece {
    std::string text;
    Index lines_before = 0;
    std::vector<Entry> entries;
    std::exception_ptr error;
  };

  Lines header_line(std::string& text, bool (Lines::*find)(), std::string_view if_missing) {
    while (source_.take(text, 1))
      if (Lines lines(text, source_.lines_taken() - 1); (lines.*find)()) return lines;
    refuse_line(source_.lines_taken(), "{}", if_missing);
  }

  void read_banner(Lines line) {
    if (const std::string& banner = line.word("");
        banner != "%%matrixmarket" && banner != "%matrixmarket")
      line.fail("this is neither a .npy file nor a Matrix Market file, which starts with {}",
                "%%MatrixMarket");
    line.one_of("the object", {"matrix"});
    is_coordinate_ = line.one_of("the format", {"array", "coordinate"}) == "coordinate";
    const std::string field = line.one_of(
        "the field", {"real", "double", "integer", "unsigned-integer", "complex", "pattern"});
    header.is_complex = field == "complex";
    is_pattern_ = field == "pattern";
    if (is_pattern_ && !is_coordinate_) line.fail("an array cannot be a pattern");
    const std::string symmetry =
        line.one_of("the symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"});
    is_mirrored_ = symmetry != "general";
    is_skew_ = symmetry == "skew-symmetric";
    is_hermitian_ = symmetry == "hermitian";
    line.expect_end();
  }

  void read_size(Lines line) {
    const auto count = [&](std::string_view what) {
      const auto value = line.number<Index>(what);
      if (value < 0) line.fail("{} is negative", what);
      return value;
    };
    header.rows = count("the number of rows");
    header.columns = count("the number of columns");
    if (is_coordinate_) entries_ = count("the number of entries");
    line.expect_end();
    if (is_mirrored_ && header.rows != header.columns)
      line.fail("only a general matrix may have unequal sides");
  }

  static Index index(Lines& lines, std::string_view what, Index size) {
    const auto value = lines.number<Index>(what);
    if (value < 1 || value > size) lines.fail("{} of {} is outside 1 to {}", what, value, size);
    return value - 1;
  }

  [[nodiscard]] Entry parse_entry(Lines& lines) const {
    Entry entry{lines.line(), 0, 0, 1};
    if (is_coordinate_) {
      entry.i = index(lines, "a row index", header.rows);
      entry.j = index(lines, "a column index", header.columns);
    }
    if (!is_pattern_) entry.value = lines.number<double>("a number");
    if (header.is_complex) entry.value.imag(lines.number<double>("an imaginary part"));
    lines.expect_end();
    return entry;
  }

  [[nodiscard]] Piece parse(Piece piece) const {
    piece.entries.clear();
    try {
      for (Lines lines(piece.text, piece.lines_before); lines.next_data();)
        piece.entries.push_back(parse_entry(lines));
    } catch (const std::invalid_argument&) {
      piece.error = std::current_exception();
    }
    return piece;
  }

  /// In the file's order, while other threads parse ahead.
  void for_each_entry(auto use) {
    constexpr std::size_t piece_bytes = 1 << 19;
    constexpr Index most_threads = 8;
    std::deque<std::future<Piece>> ahead;
    const auto refill = [&](Piece piece) {
      piece.lines_before = source_.lines_taken();
      if (source_.take(piece.text, piece_bytes))
        ahead.push_back(std::async(&MatrixMarketReader::parse, this, std::move(piece)));
    };
    for (Index i = 0; i < 2 * std::min(host_threads(), most_threads); ++i) refill({});

    Index seen = 0;
    for (; !ahead.empty(); ahead.pop_front()) {
      Piece piece = ahead.front().get();
      for (const Entry& entry : piece.entries) {
        if (++seen > entries_)
          refuse_line(entry.line, "more than the {} entries that were declared", entries_);
        use(entry);
      }
      if (piece.error) std::rethrow_exception(piece.error);
      refill(std::move(piece));
    }
    if (seen < entries_)
      refuse_line(source_.lines_taken(), "the file ends after {} of its {} entries", seen,
                  entries_);
  }

  template <Scalar T>
  void read_array(MatrixView<T> a) {
    entries_ = is_mirrored_ ? a.rows * (a.rows + (is_skew_ ? -1 : 1)) / 2 : a.rows * a.columns;
    for_each_entry([&, i = Index{is_skew_}, j = Index{0}](const Entry& entry) mutable {
      store(a, {entry.line, i, j, entry.value});
      if (++i < a.rows) return;
      ++j;
      i = is_mirrored_ ? j + is_skew_ : 0;
    });
  }

  template <Scalar T>
  void read_coordinates(MatrixView<T> a) {
    for_each_entry([&, any_above = false, any_below = false](const Entry& entry) mutable {
      const auto [line, i, j, value] = entry;
      any_above |= i < j;
      any_below |= i > j;
      if (is_mirrored_ && any_above && any_below && i != j && a(i, j) != T(0))
        refuse_line(line,
                    "this entry is already given, and a symmetric file holds one triangle only");
      store(a, entry);
    });
  }

  /// Entries that a file repeats add up, as in an assembled stiffness matrix.
  template <Scalar T>
  void store(MatrixView<T> a, const Entry& entry) const {
    auto [line, i, j, value] = entry;
    if (i == j && is_skew_ && value != 0.0)
      refuse_line(line, "a skew-symmetric matrix has zeros on its diagonal");

    if (is_coordinate_ && a(i, j) != T(0)) value += a(i, j);
    if (!narrow(value, a(i, j))) refuse_line(line, "the value is too large for single precision");
    if (!is_mirrored_ || i == j) return;
    if (is_hermitian_) value = std::conj(value);
    narrow(is_skew_ ? -value : value, a(j, i));
  }

  LineSource source_;
  bool is_coordinate_ = false;
  bool is_pattern_ = false;
  bool is_mirrored_ = false;
  bool is_skew_ = false;
  bool is_hermitian_ = false;
  Index entries_ = 0;
};

/// Those from `first` to `end`, counted by columns.
template <Scalar T>
void format_elements(MatrixView<T> a, Index first, Index end, fmt::memory_buffer& text) {
  constexpr Index longest_element = 2 * std::size("-2.2250738585072014e-308");
  text.resize((end - first) * longest_element);
  char* out = text.data();
  for (Index j = first / a.rows; j * a.rows < end; ++j)
    for (Index i = std::max<Index>(first - j * a.rows, 0); i < std::min(end - j * a.rows, a.rows);
         ++i)
      if constexpr (is_complex<T>)
        out = fmt::format_to(out, FMT_COMPILE("{} {}\n"), a(i, j).real(), a(i, j).imag());
      else
        out = fmt::format_to(out, FMT_COMPILE("{}\n"), a(i, j));
  text.resize(out - text.data());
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
