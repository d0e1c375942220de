#pragma once

#include "runtime/dispatch.hpp"

namespace tessera::runtime {

/// Problems of one routine that do not depend on each other, each named by its place.
struct Batch {
  Index size = 0;
  /// Throws if the item is bad. Any thread may call it.
  std::function<Problem(Index)> problem;
  std::function<void(Index)> directly;
  std::function<void(Graph&, Index)> submit;
  std::function<std::array<AnyMatrix, 3>(Index)> operands;
};

/// The large problems become tasks, and the cores share out the others in groups.
Report dispatch(const Batch& batch, const Options& options);

}  // namespace tessera::runtime
