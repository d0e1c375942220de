#include "runtime/gpu.hpp"

#include <cuda.h>
#include <starpu.h>

#include <algorithm>
#include <future>
#include <utility>

#include "runtime/cuda/memory_cache.hpp"
#include "runtime/cuda/ring.hpp"
#include "runtime/cuda/stream.hpp"
#include "runtime/share.hpp"
#include "runtime/topology.hpp"

namespace tessera::runtime {
namespace {

using gpu::attribute;
using gpu::check;

/// On 8-bit integers, for one multiprocessor.
int integer_ops_per_cycle(const cudaDeviceProp& device) {
  switch (device.major) {
    case 8:
      return device.minor == 0 ? 4096 : 2048;
    case 9:
      return 8192;
    case 10:
      // Its second model has given most of these units up.
      return device.minor == 0 ? 16384 : 0;
    default:
      return 2048;
  }
}

Gpu::Properties properties_of(int ordinal) {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, ordinal));
  std::array<char, 16> address{};
  std::snprintf(address.data(), address.size(), "%04x:%02x:%02x.0", device.pciDomainID,
                device.pciBusID, device.pciDeviceID);

  const int lanes = 10 * device.major + device.minor <= 80 ? 64 : 128;
  constexpr double sustained = 0.8;
  // These draw more power, for which the clock pays.
  constexpr double sustained_on_integers = 0.6;
  const double cycles = device.multiProcessorCount * 1e3 * attribute(cudaDevAttrClockRate, ordinal);
  const double single_flops = sustained * 2 * lanes * cycles;
  const int ratio = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal);
  const bool has_double_tensor_cores = ratio == 2 && device.major >= 8;
  const double bytes_per_second =
      sustained * 2e3 * attribute(cudaDevAttrMemoryClockRate, ordinal) * device.memoryBusWidth / 8;
  return {.ordinal = ordinal,
          .pci_address = address.data(),
          .specification = {.name = device.name,
                            .single_flops = single_flops,
                            .double_flops = single_flops / (has_double_tensor_cores ? 1 : ratio),
                            .bytes_per_second = std::max(bytes_per_second, 50e9),
                            .integer_ops =
                                sustained_on_integers * integer_ops_per_cycle(device) * cycles},
          .bus_bytes_per_second = 50e9,
          .peer_bytes_per_second = 100e9};
}

class CudaGpu final : public Gpu {
 public:
  CudaGpu(const Properties& properties, bool has_many_cores)
      : properties_(properties),
        has_many_cores_(has_many_cores),
        memory_(properties.ordinal),
        stores_(has_many_cores),
        rings_{{{properties.ordinal, Route::upload, stores_},
                {properties.ordinal, Route::download, stores_},
                {properties.ordinal, Route::between_gpus, stores_}}} {
    for (int i = 0; i < most_streams; ++i) streams_.emplace_back(properties.ordinal, i == 0);
    // Asked for by name, so that the library also loads where there is no driver.
    check(cudaGetDriverEntryPointByVersion("cuPointerGetAttribute",
                                           reinterpret_cast<void**>(&get_pointer_attribute_), 12000,
                                           cudaEnableDefault));
  }

  [[nodiscard]] const Properties& properties() const override { return properties_; }

  GpuBuffer reserve(Index wanted, Index limit, Loan loan) override {
    return fault == nullptr ? memory_.reserve(wanted, limit, loan) : GpuBuffer{};
  }
  void free_unused_memory() override { memory_.clear(); }

  [[nodiscard]] bool copies_directly(Bytes host) const override {
    // The GPU gathers a tile's columns more slowly than enough cores do.
    return !has_many_cores_ && is_pinned(host);
  }

  void start(Copy& copy) override { rings_[static_cast<int>(copy.route())].start(copy); }

  bool help_copy() override {
    bool busy = false;
    for (gpu::Ring& ring : rings_) busy |= ring.help();
    return busy;
  }

  gpu::Stream& local_stream() override {
    gpu::Stream& stream = streams_[starpu_worker_get_subworkerid(starpu_worker_get_id())];
    stream.attach(starpu_cuda_get_local_stream());
    return stream;
  }
  Index take_info(int stream) override { return std::exchange(*streams_[stream].info(), 0); }

 private:
  [[nodiscard]] bool is_pinned(Bytes host) const {
    const auto first = reinterpret_cast<CUdeviceptr>(host.data);
    CUdeviceptr start = 0;
    std::size_t size = 0;
    return host.ld < 2 * GiB &&
           get_pointer_attribute_(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, first) == 0 &&
           get_pointer_attribute_(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, first) == 0 &&
           first >= start && first + (host.columns - 1) * host.ld + host.rows <= start + size;
  }

  Properties properties_;
  bool has_many_cores_;
  gpu::MemoryCache memory_;
  StoreChoice stores_;
  std::array<gpu::Ring, 3> rings_;
  std::vector<gpu::Stream> streams_;
  decltype(&cuPointerGetAttribute) get_pointer_attribute_ = nullptr;
};

std::unique_ptr<Gpu> open_gpu(int ordinal, bool has_many_cores, const Topology& topology) try {
  const Gpu::Properties properties = properties_of(ordinal);
  // Pinned memory comes from the socket of the thread that asks for it.
  topology.bind_near(properties.pci_address);
  check(cudaSetDevice(ordinal));
  return std::make_unique<CudaGpu>(properties, has_many_cores);
} catch (const std::runtime_error&) {
  return nullptr;
}

}  // namespace

std::vector<std::unique_ptr<Gpu>> open_gpus(const Options& options, Index cores,
                                            const Topology& topology) {
  int count = 0;
  if (options.gpus == 0 || cudaGetDeviceCount(&count) != cudaSuccess) return {};
  const std::vector<int> ordinals = gpus_to_use(options, count);
  // With fewer cores a GPU, they are the limit and not the memory bus.
  const bool has_many_cores = cores >= 10 * std::ssize(ordinals);

  std::vector<std::future<std::unique_ptr<Gpu>>> opening;
  opening.reserve(ordinals.size());
  for (const int ordinal : ordinals)
    opening.push_back(
        std::async(std::launch::async, open_gpu, ordinal, has_many_cores, std::cref(topology)));
  std::vector<std::unique_ptr<Gpu>> gpus;
  for (auto& result : opening)
    if (auto gpu = result.get()) gpus.push_back(std::move(gpu));
  return gpus;
}

}  // namespace tessera::runtime
