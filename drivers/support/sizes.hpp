#pragma once

#include <string>
#include <string_view>
#include <tessera/matrix_view.hpp>
#include <vector>

namespace tessera::drivers {

struct Shape {
  Index m;
  Index n;
  Index k;

  bool operator==(const Shape&) const = default;
};

/// Items separated by commas: N, FIRST:LAST (doubling), FIRST:LAST:STEP or FIRST:LAST:xFACTOR.
std::vector<Index> parse_sizes(std::string_view flag, std::string_view text);

/// The -m, -n and -k flags as given.
struct SizeFlags {
  std::string m;
  std::string n;
  std::string k;

  [[nodiscard]] bool any() const { return !m.empty() || !n.empty() || !k.empty(); }

  /// Lists pair up in order, a single size goes with all, and a flag left out follows -n.
  [[nodiscard]] std::vector<Shape> shapes(std::string_view default_n,
                                          std::string_view k_flag = "-k") const;
};

}  // namespace tessera::drivers
