#pragma once

#include <deque>
#include <future>
#include <tessera/report.hpp>

#include "runtime/host_memory.hpp"
#include "runtime/slab.hpp"
#include "runtime/spin.hpp"

namespace tessera::runtime {

class Engine;
class Graph;

/// What is behind a Matrix: host memory of its own and, from its first call on, tiles and GPU
/// memory that outlive each graph. Its slabs are whole block columns.
///
/// The methods that take an Engine need a Session on it and, like all but the Keeper's, the mutex.
class Resident final : public Keeper {
 public:
  Resident(Index rows, Index columns, Index element_size);

  [[nodiscard]] Bytes home() const { return home_; }
  /// Zero while it has no tiles.
  [[nodiscard]] Index tile() const { return tile_; }
  [[nodiscard]] bool is_on_gpus() const { return !buffers_.empty(); }
  std::deque<Slab>& slabs() { return slabs_; }

  /// Gives it tiles of this size, and room on the first `gpus` GPUs. Returns false if they have
  /// none.
  bool spread(Engine& engine, Index tile, Index gpus, Index memory_limit);

  /// This waits for the calls that write it, and the next for all. Without an engine it has no
  /// tiles, or they are out of reach.
  Report copy_home(Engine* engine);
  /// Leaves it with no tiles; and unless `keep`, with nothing of use in its memory.
  Report withdraw(Engine* engine, bool keep = true);
  /// The same, with a failure kept for its next use.
  void evacuate(Engine& engine);

  /// A graph's life, during which it answers for the copies.
  void enter(Graph& graph);
  void leave(const Graph& graph);
  void copied(const Copy& copy) override;

  /// Waits while very many calls on it are unfinished, since each has a thread and tasks.
  void catch_up();
  void expect(const std::shared_future<Report>& call,
              std::shared_ptr<const std::atomic<bool>> failed, bool writes);
  /// The end of the last call that wrote it, which holds any failure that its contents stem from.
  std::shared_future<Report> last_write;
  /// Set as soon as that call fails, before the tasks that follow it can start.
  std::shared_ptr<const std::atomic<bool>> last_write_failed;
  void spoil(std::exception_ptr cause);
  void throw_if_spoilt() const;

  /// If it holds pivots straight from a factorization, that matrix's rows; otherwise zero.
  std::atomic<Index> pivots_of_rows = 0;
  std::mutex mutex;

 private:
  Index element_size_;
  HostMemory memory_;
  Bytes home_;
  Index tile_ = 0;
  std::deque<Slab> slabs_;
  std::vector<GpuBuffer> buffers_;
  bool home_is_stale_ = false;
  std::deque<std::shared_future<Report>> calls_;

  SpinLock graphs_lock_;
  std::deque<Graph*> graphs_;
  /// Why a tile did not come home. StarPU believes that it did, and will not try again.
  std::atomic<const char*> loss_ = nullptr;
};

}  // namespace tessera::runtime
