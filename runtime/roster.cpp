#include "runtime/roster.hpp"

#include <algorithm>

#include "runtime/shared_work.hpp"

namespace tessera::runtime {
namespace {

using namespace std::chrono_literals;

/// Calls often come in bursts, and waking a thread costs as much as a small call.
constexpr auto lingering = 1ms;
constexpr auto idle_before_freeing = 2s;

bool lingers_until(auto needed) {
  if (needed()) return true;
  const auto deadline = Clock::now() + lingering;
  spin_until([&] { return needed() || Clock::now() > deadline; });
  return needed();
}

}  // namespace

Roster::Shift::Shift(Roster& roster, Crew crew) : roster_(roster) {
  {
    const std::scoped_lock lock(roster_.mutex_);
    entry_ = roster_.crews_.insert(roster_.crews_.end(), crew);
    roster_.recount();
  }
  roster_.changed_.notify_all();
}

Roster::Shift::~Shift() {
  const std::scoped_lock lock(roster_.mutex_);
  roster_.crews_.erase(entry_);
  roster_.recount();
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

bool Roster::help_copy() {
  bool helped = false;
  for (const auto& gpu : gpus_) helped |= gpu->help_copy();
  return helped;
}

void Roster::between_cpu_tasks(Index rank) {
  const auto needed = [&] { return rank < awake_cpus_ || dismissed_; };
  do {
    if (!lingers_until(needed)) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, needed);
    }
    if (gpus_awake_) {
      ++free_cpus_;
      while (help_copy() || (rank >= computing_cpus_ && rank < awake_cpus_))
        if (!help_copy()) std::this_thread::yield();
      --free_cpus_;
    }
    while (help_with_shared_work()) continue;
    std::this_thread::yield();
  } while (rank >= computing_cpus_ && !dismissed_);
}

void Roster::between_gpu_tasks(Gpu& gpu) {
  const auto needed = [&] { return gpus_awake_ || dismissed_; };
  if (!lingers_until(needed)) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, idle_before_freeing, needed)) {
      lock.unlock();
      gpu.free_unused_memory();
      lock.lock();
      changed_.wait(lock, needed);
    }
  }
  // Copying delays kernel launches, so this thread copies only when no other will.
  if (free_cpus_ == 0) gpu.help_copy();
}

}  // namespace tessera::runtime
