#include "runtime/models/model_file.hpp"

#include <charconv>
#include <iomanip>
#include <locale>
#include <sstream>

#include "runtime/plain_text.hpp"

namespace tessera::runtime {
namespace {

constexpr int starpu_format = 45;
/// The fields between the version and the number of entries, and those of the unused regressions.
constexpr int device_fields = 6;
constexpr int regression_fields = 13;
constexpr int bits_per_dimension = 10;

/// StarPU's footprint is any 32 bits that tell sizes apart. Ours can be decoded.
std::uint32_t footprint_of(History::Position position) {
  return (position[0] << 2 * bits_per_dimension) | (position[1] << bits_per_dimension) |
         position[2];
}

History::Position position_in(std::uint32_t footprint) {
  const auto part = [=](int i) {
    return static_cast<int>((footprint >> i * bits_per_dimension) % (1 << bits_per_dimension));
  };
  return {part(2), part(1), part(0)};
}

/// NaN if the next field is no number.
double read_real(std::istream& fields) {
  std::string field;
  fields >> field;
  field = with_c_exponent(field);
  double value = NAN;
  const char* end = field.data() + field.size();
  return std::from_chars(field.data(), end, value).ptr == end ? value : NAN;
}

}  // namespace

History read_history(std::istream& in) {
  std::stringstream fields;
  fields.imbue(std::locale::classic());
  for (std::string line; std::getline(in, line);)
    fields << without_byte_order_mark(line.substr(0, line.find('#'))) << '\n';
  const auto skip = [&](int count) {
    for (std::string field; count > 0; --count) fields >> field;
  };

  int version = 0;
  int count = 0;
  fields >> version;
  skip(device_fields);
  fields >> count;
  skip(regression_fields);
  History history;
  for (int i = 0; i < count; ++i) {
    std::uint32_t footprint = 0;
    Index samples = 0;
    fields >> std::hex >> footprint >> std::dec;
    skip(2);
    const double mean = read_real(fields);
    const double deviation = read_real(fields) / mean;
    skip(2);
    fields >> samples;
    const bool is_plausible = mean >= 1e-6 && mean <= 1e12 && deviation >= 0 && deviation <= 1e3 &&
                              samples >= 1 && samples <= Index{1} << 60;
    if (!fields || !is_plausible) return {};
    history.entries.push_back({position_in(footprint), mean / 1e6, deviation, samples});
  }
  return version == starpu_format ? history : History{};
}

void write_history(const History& history, bool of_gpu, double flops_per_fma, std::ostream& out) {
  const std::vector<History::Entry> entries = history.measured();
  out.imbue(std::locale::classic());
  out << "# format\n"
      << starpu_format << "\n# combinations, devices\n1\n1\n"
      << "# type (0 for a core, 1 for CUDA), id, cores\n"
      << of_gpu << "\n0\n1\n"
      << "# implementations, entries\n1\n"
      << entries.size() << '\n'
      << "# regressions, unused\n0 0 0 0 nan nan 0 0 0\nnan nan nan\n0\n"
      << "# footprint\tsize\tflops\tmean (us)\tdeviation (us)\tsum\tsum of squares\tsamples\n";
  for (const History::Entry& entry : entries) {
    const Dimensions size = entry.size();
    const double mean = 1e6 * entry.seconds;
    const double deviation = mean * entry.deviation;
    out << std::hex << std::setfill('0') << std::setw(8) << footprint_of(entry.position) << std::dec
        << '\t' << std::llround(size.rows * size.columns) << '\t' << flops_per_fma * size.fmas()
        << '\t' << mean << '\t' << deviation << '\t' << mean * entry.samples << '\t'
        << (mean * mean + deviation * deviation) * entry.samples << '\t' << entry.samples << '\n';
  }
}

}  // namespace tessera::runtime
