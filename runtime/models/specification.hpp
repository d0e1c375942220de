#pragma once

#include <string>

namespace tessera::runtime {

/// What is assumed of a core or a GPU until it has been measured.
struct Specification {
  std::string name;
  double single_flops;  ///< Rates of a large product.
  double double_flops;
  double bytes_per_second;        ///< From its own memory.
  double launch_seconds = 15e-6;  ///< The time of a task that does nothing.
  double pivot_seconds = 2e-6;    ///< What each column of a factorization adds.
  /// If not zero, double flops are slowed to this rate. Simulation derives a weaker GPU so.
  double double_limit = 0;
  double integer_ops = 0;  ///< The rate of a large 8-bit product; zero if it has no units for that.
};

}  // namespace tessera::runtime
