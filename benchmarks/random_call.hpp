#pragma once

#include <cstdint>
#include <string>
#include <tessera/options.hpp>

namespace tessera::benchmarks {

struct CheckedCall {
  std::string description;
  double residual;
  bool used_gpu;
};

/// Makes a call whose routine, precision, sizes up to `largest`, placement, tile and GPU memory all
/// follow from the seed. What `options` sets is kept.
CheckedCall make_random_call(std::uint64_t seed, Index largest, bool has_gpu, Options options);

}  // namespace tessera::benchmarks
