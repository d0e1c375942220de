#include "dropin/nvblas_config.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "runtime/plain_text.hpp"

namespace tessera::dropin {
namespace {

constexpr std::size_t largest_file = 1 << 16;

Index number(const std::string& word, Index least) {
  Index value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc{} || end != word.data() + word.size() || value < least)
    throw std::invalid_argument("expected a whole number of at least " + std::to_string(least) +
                                ", not '" + word + "'");
  return value;
}

void read_line(const std::string& line, NvblasConfig& config) {
  std::istringstream words(line.substr(0, line.find('#')));
  std::string key;
  std::string value;
  std::getline(words >> key >> std::ws, value);
  value = runtime::trimmed(value);
  key = runtime::lower_case(key);

  if (constexpr std::string_view disabled = "nvblas_gpu_disabled_"; key.starts_with(disabled))
    config.disabled.insert(key.substr(disabled.size()));
  if (key == "nvblas_cpu_blas_lib") config.cpu_library = value;
  if (key == "nvblas_tile_dim") config.tile = number(value, 1);
  if (key != "nvblas_gpu_list") return;
  config.gpus.clear();
  std::ranges::replace(value, ',', ' ');
  std::istringstream list(runtime::lower_case(value));
  for (std::string gpu; list >> gpu && gpu != "all" && gpu != "all0";)
    config.gpus.push_back(number(gpu, 0));
}

}  // namespace

NvblasConfig NvblasConfig::read(std::istream& file) {
  std::string text(largest_file + 1, '\0');
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  if (file.bad()) throw std::invalid_argument("it cannot be read");
  if (text.size() > largest_file) throw std::invalid_argument("it is larger than 64 KiB");
  std::istringstream lines{std::string(runtime::without_byte_order_mark(text))};

  NvblasConfig config;
  Index count = 1;
  try {
    for (std::string line; std::getline(lines, line); ++count) read_line(line, config);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument("line " + std::to_string(count) + ": " + error.what());
  }
  return config;
}

}  // namespace tessera::dropin
