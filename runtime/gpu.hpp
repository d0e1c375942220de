/// What the rest of the runtime knows of a GPU. runtime/cuda implements it.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <tessera/matrix_view.hpp>
#include <vector>

#include "runtime/bytes.hpp"

namespace tessera::gpu {
class Stream;
}

namespace tessera::runtime {

class Topology;

constexpr int streams_per_gpu = 4;

enum class Route { upload, download, between_gpus };

/// A copy in flight. It must stay alive until `done`.
struct Copy {
  Route route;
  Bytes from;
  Bytes to;
  bool direct = false;
  std::atomic<const char*> error = nullptr;
  std::atomic<bool> done = false;
};

/// GPU memory, which goes back to its GPU's cache with the last reference.
struct GpuBuffer {
  std::shared_ptr<std::byte> data;
  Index size = 0;
};

class Gpu {
 public:
  struct Properties {
    int ordinal;
    std::string name;
    std::string pci_address;
    double single_flops;  ///< Estimated rates of a large product.
    double double_flops;
  };

  Gpu() = default;
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  virtual ~Gpu() = default;

  [[nodiscard]] virtual const Properties& properties() const = 0;

  /// As much of `wanted` as the GPU has and `limit`, which covers all callers, allows. Waits for
  /// other callers' memory sooner than settling for less.
  virtual GpuBuffer reserve(Index wanted, Index limit) = 0;
  virtual void free_unused_memory() = 0;

  /// Whether copies to and from this memory should skip the ring, which only pinned memory can.
  [[nodiscard]] virtual bool copies_directly(Bytes host) const = 0;
  virtual void start(Copy& copy) = 0;
  /// Copies advance only while threads call this. Returns whether there was anything to do.
  virtual bool help_copy() = 0;

  /// The stream of the calling StarPU worker.
  virtual gpu::Stream& local_stream() = 0;
};

/// Up to `limit` GPUs that answer, to be fed by `cores` cores. One that is busy or broken is left
/// out.
std::vector<std::unique_ptr<Gpu>> open_gpus(Index limit, Index cores, const Topology& topology);

}  // namespace tessera::runtime
