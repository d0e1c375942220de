#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <regex>
#include <utility>
#include <vector>

#include "drivers/files/formats.hpp"
#include "drivers/support/errors.hpp"

namespace tessera::drivers {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
/// A matrix's header takes about a hundred bytes.
constexpr std::size_t longest_header = 4096;

template <class... Types>
using OneOf = std::variant<std::type_identity<Types>...>;
using StoredType =
    OneOf<float, double, std::complex<float>, std::complex<double>, std::int8_t, std::int16_t,
          std::int32_t, std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>;

template <class T>
constexpr StoredType stored = std::type_identity<T>{};

StoredType stored_type(const std::string& code) {
  const std::map<std::string, StoredType> types{
      {"f4", stored<float>},        {"c8", stored<std::complex<float>>},
      {"f8", stored<double>},       {"c16", stored<std::complex<double>>},
      {"i1", stored<std::int8_t>},  {"u1", stored<std::uint8_t>},
      {"i2", stored<std::int16_t>}, {"u2", stored<std::uint16_t>},
      {"i4", stored<std::int32_t>}, {"u4", stored<std::uint32_t>},
      {"i8", stored<std::int64_t>}, {"u8", stored<std::uint64_t>},
      {"b1", stored<std::uint8_t>}};
  const auto found = types.find(code);
  if (found == types.end())
    refuse("the element type {:?} is not supported; save it as float32, float64 or complex", code);
  return found->second;
}

class NpyReader final : public Reader {
 public:
  explicit NpyReader(std::istream& in) : in_(in) {
    const std::string dictionary = read_dictionary();
    const auto field = [&](const std::string& key, const std::string& form) {
      std::smatch match;
      if (!std::regex_search(dictionary, match,
                             std::regex("['\"]" + key + R"(['"]\s*:\s*)" + form)))
        refuse("the .npy header has no usable '{}'", key);
      return match[1].str();
    };
    const std::string type = field("descr", R"(['"]([<>|=][^'"]+)['"])");
    type_ = stored_type(type.substr(1));
    is_swapped_ = (type[0] == '<' || type[0] == '>') && type[0] != native_order;
    by_columns_ = field("fortran_order", "(True|False)") == "True";
    header.is_complex = type[1] == 'c';
    header.is_single = type.ends_with("f4") || type.ends_with("c8");

    const std::string shape = field("shape", R"((\([^)]*\)))");
    std::smatch sizes;
    if (!std::regex_match(shape, sizes,
                          std::regex(R"(\(\s*(\d{1,18})L?\s*,\s*(\d{1,18})?L?,?\s*\))")))
      refuse("the array has shape {}, and is not a matrix or a vector", shape);
    header.is_vector = !sizes[2].matched;
    header.rows = std::stoll(sizes[1]);
    header.columns = header.is_vector ? 1 : std::stoll(sizes[2]);
    by_columns_ |= header.is_vector;
  }

  void read(AnyMatrix target) override {
    std::visit([this]<class Stored>(std::type_identity<Stored>, auto a) { read_as<Stored>(a); },
               type_, target);
  }

 private:
  std::string read_bytes(std::size_t count) {
    std::string bytes(count, '\0');
    if (!in_.read(bytes.data(), std::ssize(bytes))) refuse("the file ends inside its .npy header");
    return bytes;
  }

  std::string read_dictionary() {
    if (read_bytes(magic.size()) != magic) refuse("this is not a .npy file");
    const int version = read_bytes(2)[0];
    if (version < 1 || version > 3) refuse(".npy version {} is not supported", version);
    std::size_t length = 0;
    for (int shift = 0; const unsigned char byte : read_bytes(version == 1 ? 2 : 4))
      length |= std::size_t{byte} << std::exchange(shift, shift + 8);
    if (length > longest_header) refuse("the .npy header is over {} bytes long", longest_header);
    return read_bytes(length);
  }

  template <class Stored>
  void read_values(Stored* values, Index count) {
    auto* bytes = reinterpret_cast<char*>(values);
    if (!in_.read(bytes, count * sizeof(Stored)))
      refuse("the file ends before its {} x {} elements do", header.rows, header.columns);
    const Index word = header.is_complex ? sizeof(Stored) / 2 : sizeof(Stored);
    for (char* end = bytes + count * sizeof(Stored); is_swapped_ && bytes < end; bytes += word)
      std::reverse(bytes, bytes + word);
  }

  /// Several rows at a time, so that a file in C order also fills whole cache lines.
  template <class Stored, Scalar T>
  void read_as(MatrixView<T> a) {
    if (a.empty()) return;
    const Index lines = by_columns_ ? a.columns : a.rows;
    const Index length = by_columns_ ? a.rows : a.columns;
    const Index batch = by_columns_ ? 1 : std::clamp<Index>((1 << 22) / length, 1, 32);
    std::vector<Stored> buffer(batch * length);
    for (Index first = 0; first < lines; first += batch) {
      const Index count = std::min(batch, lines - first);
      read_values(buffer.data(), count * length);
      for (Index along = 0; along < length; ++along)
        for (Index line = 0; line < count; ++line) {
          const Index i = by_columns_ ? along : first + line;
          const Index j = by_columns_ ? first + line : along;
          if (!narrow(std::complex<double>(buffer[line * length + along]), a(i, j)))
            refuse("element [{}, {}] is too large for single precision", i, j);
        }
    }
  }

  std::istream& in_;
  StoredType type_;
  bool is_swapped_ = false;
  bool by_columns_ = false;
};

}  // namespace

std::unique_ptr<Reader> read_npy(std::istream& in) { return std::make_unique<NpyReader>(in); }

void write_npy(std::FILE* out, AnyMatrix matrix, bool as_vector) {
  const auto write = [&]<Scalar T>(MatrixView<T> a) {
    const std::string dictionary =
        fmt::format("{{'descr': '{}{}{}', 'fortran_order': True, 'shape': ({},{}), }}",
                    native_order, is_complex<T> ? 'c' : 'f', sizeof(T), a.rows,
                    as_vector ? "" : fmt::format(" {}", a.columns));
    constexpr std::size_t length = 128 - magic.size() - 4;  // So that the data is aligned.
    fmt::print(out, "{}\x01{}{}{}{:<{}}\n", magic, '\0', char{length}, '\0', dictionary,
               length - 1);
    for (Index j = 0; j < a.columns; ++j) std::fwrite(a.data + j * a.ld, sizeof(T), a.rows, out);
  };
  std::visit(write, matrix);
}

}  // namespace tessera::drivers
