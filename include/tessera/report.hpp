#pragma once

#include <tessera/matrix_view.hpp>
#include <vector>

namespace tessera {

/// What all the cores together, or one GPU, did for a call.
struct DeviceUse {
  Index tasks = 0;
  Index bytes_received = 0;
};

/// The outcome of a call, and how it ran.
struct Report {
  /// LAPACK's `info`: zero, or the 1-based index of the first pivot that is exactly zero.
  Index info = 0;
  /// The height of a tile; zero if the call was so small that it ran without tasks.
  Index tile = 0;
  DeviceUse cpu;
  std::vector<DeviceUse> gpus;  ///< Empty if no GPU was open to the call.

  [[nodiscard]] DeviceUse all_gpus() const {
    DeviceUse total;
    for (const DeviceUse& gpu : gpus) {
      total.tasks += gpu.tasks;
      total.bytes_received += gpu.bytes_received;
    }
    return total;
  }
};

}  // namespace tessera
