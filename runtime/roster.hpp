#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <span>

#include "runtime/gpu.hpp"
#include "runtime/spin.hpp"
#include "runtime/topology.hpp"

namespace tessera::runtime {

/// Which workers a call needs. CPU workers count from the first.
struct Crew {
  Index computing_cpus = 0;
  Index awake_cpus = 0;  ///< Those that do not compute only copy.
  bool gpus = false;

  static Crew of_cores(Index cores) { return {cores, cores, false}; }
};

/// Decides where StarPU's threads run, and what they do between tasks: copy for a GPU, help the
/// critical path, look for a task, or sleep because no call needs them.
class Roster {
 public:
  /// Calls often come in bursts, and waking a thread costs as much as a small call.
  static constexpr auto lingering = std::chrono::milliseconds(1);

  /// Keeps a crew awake while it lives.
  class Shift {
   public:
    Shift(Roster& roster, Crew crew);
    Shift(const Shift&) = delete;
    Shift& operator=(const Shift&) = delete;
    ~Shift();

    /// Lets a worker have the caller's core while `wait` runs.
    void lending_core(auto wait) {
      --roster_.working_callers_;
      wait();
      ++roster_.working_callers_;
    }

   private:
    Roster& roster_;
    std::list<Crew>::iterator entry_;
  };

  /// Threads get a core each only if we have them all; a share of a machine is the kernel's to
  /// place.
  Roster(const Topology& topology, Index cores, std::span<const std::unique_ptr<Gpu>> gpus)
      : topology_(topology), binds_(cores == topology.cores()), gpus_(gpus) {}

  /// These return when the thread should go back to StarPU.
  void between_cpu_tasks(Index rank);
  void between_gpu_tasks(int gpu);
  static void found_no_task();

  /// Whether a call that starts now finds the workers awake and up to speed.
  [[nodiscard]] bool is_warm() const;

  /// Sends every thread back to StarPU for good, so that it can shut down.
  void dismiss();

 private:
  [[nodiscard]] bool is_asleep() const { return Clock::now() > last_needed_.load() + lingering; }
  void recount();
  void take_core(Index position) const;
  [[nodiscard]] bool shares_callers_core(Index rank) const;
  bool help_copy();

  const Topology& topology_;
  bool binds_;
  std::span<const std::unique_ptr<Gpu>> gpus_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Crew> crews_;
  std::atomic<Clock::time_point> last_woken_;
  std::atomic<Clock::time_point> last_needed_;
  std::atomic<Index> callers_core_ = 0;
  std::atomic<Index> working_callers_ = 0;
  std::atomic<Index> computing_cpus_ = 0;
  std::atomic<Index> awake_cpus_ = 0;
  std::atomic<bool> gpus_awake_ = false;
  std::atomic<bool> dismissed_ = false;
  alignas(64) std::atomic<Index> free_cpus_ = 0;
};

}  // namespace tessera::runtime
