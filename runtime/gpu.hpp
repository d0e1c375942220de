/// What the rest of the runtime knows of a GPU. runtime/cuda implements it.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <tessera/options.hpp>
#include <vector>

#include "runtime/bytes.hpp"
#include "runtime/devices.hpp"
#include "runtime/models/specification.hpp"
#include "runtime/seat.hpp"

namespace tessera::runtime {

class Topology;

constexpr int most_gpus = 8;
constexpr int any_gpu = -1;
constexpr int most_streams = 4;

enum class Route { upload, download, between_gpus };

/// A copy in flight. It must stay alive until `done`.
struct Copy {
  int from_gpu;  ///< Or Seat::host.
  int to_gpu;
  Bytes from;
  Bytes to;
  bool direct = false;
  double started = 0;
  std::atomic<const char*> error = nullptr;
  std::atomic<bool> done = false;

  [[nodiscard]] Route route() const {
    if (from_gpu == Seat::host) return Route::upload;
    return to_gpu == Seat::host ? Route::download : Route::between_gpus;
  }
};

/// GPU memory, which goes back to its GPU's cache with the last reference.
struct GpuBuffer {
  std::shared_ptr<std::byte> data;
  Index size = 0;
};

/// How long GPU memory is kept: for one call, or for as long as a Matrix wants it.
enum class Loan { brief, lasting };

class Gpu {
 public:
  struct Properties {
    int ordinal;
    std::string pci_address;
    Specification specification;
    double bus_bytes_per_second;   ///< Assumed, one way, to or from the host...
    double peer_bytes_per_second;  ///< ...and to another GPU.
  };

  Gpu() = default;
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  virtual ~Gpu() = default;

  [[nodiscard]] virtual const Properties& properties() const = 0;

  /// As much of `wanted` as the GPU has and `limit`, which covers all callers, allows. Waits for
  /// other calls' memory sooner than settling for less.
  virtual GpuBuffer reserve(Index wanted, Index limit, Loan loan) = 0;
  virtual void free_unused_memory() = 0;

  /// Whether copies to and from this memory should skip the ring, which only pinned memory can.
  [[nodiscard]] virtual bool copies_directly(Bytes host) const = 0;
  virtual void start(Copy& copy) = 0;
  /// Copies advance only while threads call this. Returns whether there was anything to do.
  virtual bool help_copy() = 0;

  /// The stream of the calling StarPU worker.
  virtual gpu::Stream& local_stream() = 0;
  /// The `info` that a stream's last task has given, or zero.
  virtual Index take_info(int stream) = 0;

  /// CUDA's words for an error after which the GPU lends no more memory, and so gets no more calls.
  std::atomic<const char*> fault = nullptr;
};

/// The GPUs that the options select, to be fed by `cores` cores. One that is busy or broken is left
/// out.
std::vector<std::unique_ptr<Gpu>> open_gpus(const Options& options, Index cores,
                                            const Topology& topology);

}  // namespace tessera::runtime
