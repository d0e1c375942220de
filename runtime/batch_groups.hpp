#pragma once

#include <vector>

#include "runtime/batch.hpp"

namespace tessera::runtime {

/// Neighbouring items of a batch.
struct Group {
  Index first;
  Index end;
  double seconds = 0;  ///< On one core.
  double flops = 0;
};

/// Cuts a batch into groups of at least `seconds`, where it can; an item that is longer stands
/// alone. Throws for the first bad item.
std::vector<Group> group_items(const Batch& batch, double seconds, const Options& options);

}  // namespace tessera::runtime
