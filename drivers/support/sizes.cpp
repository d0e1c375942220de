#include "drivers/support/sizes.hpp"

#include <algorithm>
#include <regex>

#include "drivers/support/errors.hpp"

namespace tessera::drivers {
namespace {

constexpr std::size_t most_sizes = 10'000;
constexpr std::size_t longest_item = 64;

void append_item(std::vector<Index>& sizes, std::string_view flag, const std::string& item) {
  static const std::regex form(R"(\s*(\d{1,18})(?::(\d{1,18})(?::([xX])?(\d{1,18}))?)?\s*)");
  std::smatch parts;
  if (item.size() > longest_item || !std::regex_match(item, parts, form))
    refuse("{}: '{}' is not a size or a range, such as 4096, 1024:8192 or 1000:5000:500", flag,
           item);
  const Index first = std::stoll(parts[1]);
  if (!parts[2].matched) return sizes.push_back(first);

  const Index last = std::stoll(parts[2]);
  const bool multiplies = !parts[4].matched || parts[3].matched;
  const Index step = parts[4].matched ? std::stoll(parts[4]) : 2;
  if (last < first || step < (multiplies ? 2 : 1) || (multiplies && first == 0))
    refuse("{}: the range '{}' never reaches its end", flag, item);
  for (Index size = first;; size = multiplies ? size * step : size + step) {
    if (sizes.size() == most_sizes) refuse("{}: more than {} sizes", flag, most_sizes);
    sizes.push_back(size);
    if (size > (multiplies ? last / step : last - step)) return;
  }
}

}  // namespace

std::vector<Index> parse_sizes(std::string_view flag, std::string_view text) {
  std::vector<Index> sizes;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    append_item(sizes, flag, std::string(text.substr(start, end - start)));
    start = end + 1;
  }
  return sizes;
}

std::vector<Shape> SizeFlags::shapes(std::string_view default_n, std::string_view k_flag) const {
  std::vector<Index> ns = parse_sizes("-n", n.empty() ? default_n : n);
  const std::vector<Index> ms = m.empty() ? ns : parse_sizes("-m", m);
  if (n.empty()) ns = ms;
  const std::vector<Index> ks = k.empty() ? ns : parse_sizes(k_flag, k);

  std::vector<Shape> shapes(std::max({ms.size(), ns.size(), ks.size()}));
  const auto pick = [&](const std::vector<Index>& sizes, std::size_t i) {
    if (sizes.size() != 1 && sizes.size() != shapes.size())
      refuse("-m, -n and {} pair up in order, but one has {} sizes and another {}", k_flag,
             sizes.size(), shapes.size());
    return sizes[i % sizes.size()];
  };
  for (std::size_t i = 0; i < shapes.size(); ++i)
    shapes[i] = {pick(ms, i), pick(ns, i), pick(ks, i)};
  return shapes;
}

}  // namespace tessera::drivers
