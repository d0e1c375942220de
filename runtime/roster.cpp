#include "runtime/roster.hpp"

#include <algorithm>
#include <utility>

#include "runtime/shared_work.hpp"

namespace tessera::runtime {
namespace {

using namespace std::chrono_literals;

constexpr auto warming_up = 2ms;
constexpr auto idle_before_freeing = 2s;

bool lingers_until(auto needed) {
  if (needed()) return true;
  const auto deadline = Clock::now() + Roster::lingering;
  spin_until([&] { return needed() || Clock::now() > deadline; });
  return needed();
}

}  // namespace

Roster::Shift::Shift(Roster& roster, Crew crew) : roster_(roster) {
  {
    const std::scoped_lock lock(roster_.mutex_);
    if (roster_.crews_.empty()) {
      roster_.callers_core_ = roster_.topology_.current_core();
      if (roster_.is_asleep()) roster_.last_woken_ = Clock::now();
    }
    entry_ = roster_.crews_.insert(roster_.crews_.end(), crew);
    roster_.recount();
  }
  ++roster_.working_callers_;
  roster_.changed_.notify_all();
}

Roster::Shift::~Shift() {
  --roster_.working_callers_;
  const std::scoped_lock lock(roster_.mutex_);
  roster_.crews_.erase(entry_);
  roster_.last_needed_ = Clock::now();
  roster_.recount();
}

bool Roster::is_warm() const {
  return !is_asleep() && Clock::now() > last_woken_.load() + warming_up;
}

void Roster::recount() {
  Crew all;
  for (const Crew& crew : crews_) {
    all.computing_cpus = std::max(all.computing_cpus, crew.computing_cpus);
    all.awake_cpus = std::max(all.awake_cpus, crew.awake_cpus);
    all.gpus |= crew.gpus;
  }
  computing_cpus_ = all.computing_cpus;
  awake_cpus_ = all.awake_cpus;
  gpus_awake_ = all.gpus;
}

void Roster::dismiss() {
  const std::scoped_lock lock(mutex_);
  dismissed_ = true;
  changed_.notify_all();
}

/// The GPUs' threads come first and then the CPU workers, so the last core is the first to be left
/// free. Whoever would share a core with the caller takes that one instead.
void Roster::take_core(Index position) const {
  if (!binds_) return;
  const Index last = topology_.cores() - 1;
  const Index callers = std::min<Index>(callers_core_, last);
  Index core = position % topology_.cores();
  if (core == callers || core == last) core = callers + last - core;
  thread_local Index taken = -1;
  if (std::exchange(taken, core) != core) topology_.bind_to(core);
}

bool Roster::shares_callers_core(Index rank) const {
  return binds_ && (std::ssize(gpus_) + rank + 1) % topology_.cores() == 0;
}

bool Roster::help_copy() {
  bool helped = false;
  for (const auto& gpu : gpus_) helped |= gpu->help_copy();
  return helped;
}

void Roster::between_cpu_tasks(Index rank) {
  const auto needed = [&] { return rank < awake_cpus_ || dismissed_; };
  const auto computes = [&] { return rank < computing_cpus_; };
  do {
    if (!computes()) set_idle(false);
    if (!lingers_until(needed)) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, needed);
    }
    take_core(std::ssize(gpus_) + rank);
    if (gpus_awake_) {
      ++free_cpus_;
      spin_until([&, callers = callers_core_.load()] {
        return !help_copy() && (computes() || rank >= awake_cpus_ || callers != callers_core_);
      });
      --free_cpus_;
    }
  } while (!computes() && !dismissed_);

  // A task here would stand still for a whole time slice at a time.
  if (shares_callers_core(rank))
    while (working_callers_ > 0) std::this_thread::yield();
  help_with_shared_work();
}

void Roster::found_no_task() {
  set_idle(true);
  // StarPU's own loop would slow the core's other hardware thread, and whoever shares this one.
  for (int turn = 0; turn < 32 && !help_with_shared_work(); ++turn) relax();
  std::this_thread::yield();
}

void Roster::between_gpu_tasks(int gpu) {
  const auto needed = [&] { return gpus_awake_ || dismissed_; };
  if (!lingers_until(needed)) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, idle_before_freeing, needed)) {
      lock.unlock();
      gpus_[gpu]->free_unused_memory();
      lock.lock();
      changed_.wait(lock, needed);
    }
  }
  take_core(gpu);
  // Copying delays kernel launches, so this thread copies only when no other will.
  if (free_cpus_ == 0) gpus_[gpu]->help_copy();
}

}  // namespace tessera::runtime
