/// The border between the thin library and the one that links the runtime. Each has its own C++
/// library, so no exception and nothing that owns memory crosses it.
#pragma once

#include <span>
#include <tessera/options.hpp>

#include "dropin/call.hpp"

namespace tessera::dropin {

using Message = std::array<char, 256>;

struct Outcome {
  enum Status {
    done,
    refused,  ///< Nothing has been written.
    aborted,  ///< The runtime has failed, but the call can be repeated.
    failed,   ///< The result is lost, and has been set to NaN.
  };
  Status status = done;
  Placement placement = Placement::direct;
  Message message{};
  double emulated_flops = 0;
  double rejected_flops = 0;
};

/// What counts where Tessera's own settings are silent. Zero and empty ask for nothing.
struct Wishes {
  Index threads;
  Index product_tile;
  std::span<const Index> gpus;
};

class Backend {
 public:
  [[nodiscard]] virtual double expected_seconds(const Problem& problem) const noexcept = 0;
  [[nodiscard]] virtual Outcome run(const Call& call) const noexcept = 0;
  virtual void begin_exit() const noexcept = 0;

 protected:
  ~Backend() = default;
};

/// Starts the runtime. Returns null, and says why, if it cannot.
extern "C" TESSERA_API const Backend* tessera_open_backend(const Wishes& wishes,
                                                           Message& error) noexcept;

}  // namespace tessera::dropin
