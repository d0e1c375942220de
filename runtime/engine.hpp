#pragma once

#include <map>
#include <shared_mutex>
#include <tessera/options.hpp>

#include "runtime/gpu.hpp"
#include "runtime/roster.hpp"
#include "runtime/topology.hpp"

namespace tessera::runtime {

struct Codelet;

/// Where a StarPU worker sits.
struct Seat {
  static constexpr int host = -1;

  int gpu = host;
  int rank = 0;  ///< Among the cores, or among its GPU's streams.
  unsigned memory_node = 0;

  [[nodiscard]] bool on_gpu() const { return gpu != host; }
  /// A GPU's first stream has a high priority and is kept for the critical path.
  [[nodiscard]] bool is_express() const { return on_gpu() && rank == 0; }
};

/// A running StarPU and the devices under it. There is at most one; Session provides it.
class Engine {
 public:
  explicit Engine(const Options& options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// For StarPU's callbacks, which carry no context.
  static Engine& running();

  [[nodiscard]] bool suits(const Options& options) const;

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] Index cores() const { return cores_; }
  [[nodiscard]] std::span<const std::unique_ptr<Gpu>> gpus() const { return gpus_; }
  [[nodiscard]] std::span<const Seat> seats() const { return seats_; }
  [[nodiscard]] unsigned memory_node(int gpu) const { return gpu_nodes_[gpu]; }
  /// The GPU that owns a memory node, or Seat::host.
  [[nodiscard]] int gpu_of(unsigned memory_node) const;
  Roster& roster() { return roster_; }

  /// StarPU's codelet and model of that name, made on first use.
  Codelet& codelet(const std::string& name);

 private:
  void start_starpu();
  void find_seats();
  void between_tasks();

  std::optional<Index> asked_cpus_;
  std::optional<Index> asked_gpus_;
  std::string scheduler_;
  Topology topology_;
  Index cores_;
  std::vector<std::unique_ptr<Gpu>> gpus_;
  Roster roster_{topology_, cores_, gpus_};
  std::vector<Seat> seats_;
  std::vector<unsigned> gpu_nodes_;
  int idle_hook_ = 0;
  std::atomic<bool> seated_ = false;
  SpinLock codelets_lock_;
  std::map<std::string, std::unique_ptr<Codelet>> codelets_;
};

}  // namespace tessera::runtime
