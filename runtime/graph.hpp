#pragma once

#include <condition_variable>
#include <deque>
#include <tessera/options.hpp>
#include <tessera/report.hpp>

#include "runtime/call_log.hpp"
#include "runtime/outline.hpp"
#include "runtime/output_file.hpp"
#include "runtime/residency.hpp"
#include "runtime/resident.hpp"
#include "runtime/session.hpp"

namespace tessera::runtime {

/// One call's plan, tiles and tasks. One thread submits to it, and waits for its work alone.
class Graph final : public Keeper {
 public:
  /// The caller holds a Session on the engine.
  Graph(Engine& engine, Plan plan, const Options& options);
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  [[nodiscard]] const Plan& plan() const { return plan_; }

  /// Makes host memory, which must outlive the graph, into a slab of tiles `tile_rows` high.
  Slab& add_slab(Bytes home, Index element_size, Index tile_rows);
  /// Host memory that lasts as long as the graph.
  const HostMemory& add_workspace(Index bytes) { return workspaces_.emplace_back(bytes); }
  /// One tile out of the plan's scratch, on the GPU that writes `neighbour`.
  Slab& add_scratch(emulation::Scratch size, Index element_size, const Slab& neighbour);
  /// The GPU whose tasks write a slab, or any_gpu.
  [[nodiscard]] int owner_of(const Slab& slab) const;
  /// Lets tasks use a resident's tiles.
  void adopt(Resident& resident);
  /// As Gpu::copies_directly.
  [[nodiscard]] bool copies_directly(Bytes host) const;

  /// Returns at once, unless the graph is too far ahead of the devices.
  void submit(std::unique_ptr<Task> task);
  /// Copies tiles to the caller's memory as soon as the tasks submitted so far have written them.
  void send_home(std::span<Tile> tiles);
  /// The same, unless they are a resident's.
  void finished(std::span<Tile> tiles);

  /// Tasks submitted from now on do nothing if one that they follow has given an `info`.
  void go_on_only_if_regular() { only_if_regular_ = true; }
  /// Tasks submitted from now on keep off the GPUs, if the plan lets cores take any task.
  void go_on_with_cores() { prefers_cores_ = plan_.placement == Placement::hybrid; }
  /// Tasks submitted from now on are another problem of a batch, with its own `info`.
  void begin_item(Index* info = nullptr);

  /// Counts a tile as in use until first(second) is called.
  std::pair<void (*)(void*), void*> lend(Tile& tile);
  /// Until what has been submitted has written the tile, and it is in host memory.
  void wait_for_home(Tile& tile);

  /// If it is time to. The graph does so itself while it waits.
  void show_progress();
  /// Waits until every result is home. Throws if a task or a copy has failed.
  Report finish();

  // For workers.
  void release(std::span<const Run> runs);
  void copied(const Copy& copy) override;
  void fail(std::exception_ptr error);
  void fail_if(const char* cuda_error);
  /// Whether tasks should do nothing, because this graph or one whose output it uses has failed.
  bool is_doomed();
  [[nodiscard]] std::shared_ptr<const std::atomic<bool>> doom() const { return doomed_; }
  CallLog& log() { return log_; }

 private:
  void retain(std::span<const Run> runs);
  void make_room_for(const Task& task);
  void upload_early(const Run& run);
  void wait_until(const std::function<bool()>& condition);
  void wait_for(const Slab& slab);
  void throw_if_failed();
  void close();

  Options options_;
  OutputFile trace_;
  OutputFile graphviz_;
  Engine& engine_;
  Plan plan_;
  Roster::Shift shift_;
  CallLog log_;
  std::optional<Outline> outline_;
  Residency residency_;
  std::deque<HostMemory> workspaces_;
  std::deque<Slab> slabs_;
  std::vector<Resident*> residents_;
  double started_ = now();
  Index info_ = 0;
  Index* verdict_ = &info_;
  bool only_if_regular_ = false;
  bool prefers_cores_ = false;
  Index item_ = 0;
  Index submitted_ = 0;
  /// Ever lower, or StarPU would send an upload to the back of the queue when a task needs it.
  int upload_priority_ = 0;
  Clock::time_point next_progress_;

  std::mutex mutex_;
  std::condition_variable satisfied_;
  const std::function<bool()>* awaited_ = nullptr;
  std::atomic<bool> wait_is_over_ = false;
  Index tiles_in_use_ = 0;  ///< Summed over the unfinished tasks.
  std::exception_ptr error_;
  std::atomic<bool> failed_ = false;
  std::shared_ptr<std::atomic<bool>> doomed_ = std::make_shared<std::atomic<bool>>(false);
  std::vector<std::shared_ptr<const std::atomic<bool>>> earlier_dooms_;
};

}  // namespace tessera::runtime
