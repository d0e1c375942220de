#pragma once

#include <map>
#include <string>
#include <tessera/options.hpp>
#include <vector>

namespace tessera {

/// What all the cores together, or one GPU, did for a call.
struct DeviceUse {
  Index tasks = 0;
  double flops = 0;
  /// Summed over the cores. Tasks that overlap on a GPU divide its time between them.
  double seconds = 0;
  Index bytes_received = 0;

  DeviceUse& operator+=(const DeviceUse& more) {
    tasks += more.tasks;
    flops += more.flops;
    seconds += more.seconds;
    bytes_received += more.bytes_received;
    return *this;
  }
};

/// The tasks of one tile operation, on the cores and on all GPUs.
struct CodeletUse {
  DeviceUse cpu;
  DeviceUse gpu;
};

/// The outcome of a call, and how it ran.
struct Report {
  /// LAPACK's `info`: zero, or the 1-based index of the first pivot that is exactly zero.
  Index info = 0;
  Placement placement = Placement::direct;  ///< Never automatic.
  Index tile = 0;                           ///< The height of a tile; zero without tiles.
  /// Without starting the runtime; zero if the call did not need it.
  double seconds = 0;
  /// What no schedule of these tasks could beat, by the models. Set with a trace or a graph.
  double lower_bound_seconds = 0;

  DeviceUse cpu;
  std::vector<DeviceUse> gpus;   ///< Empty if no GPU was open to the call.
  Index bytes_between_gpus = 0;  ///< Of those that they received.
  Index bytes_sent = 0;          ///< To other MPI ranks.
  double emulated_flops = 0;     ///< Those that 8-bit integer products stood in for.
  double rejected_flops = 0;     ///< Those that emulation's guard sent back to native arithmetic.
  std::map<std::string, CodeletUse> codelets;

  [[nodiscard]] DeviceUse all_gpus() const {
    DeviceUse total;
    for (const DeviceUse& gpu : gpus) total += gpu;
    return total;
  }
};

}  // namespace tessera
