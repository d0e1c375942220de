#include "runtime/session.hpp"

#include <pthread.h>

#include <csignal>
#include <future>
#include <utility>

#include "runtime/engine.hpp"

namespace tessera::runtime {
namespace {

// Neither has a destructor: at exit, other threads may still be inside a call.
std::shared_mutex engine_mutex;
Engine* shared_engine = nullptr;
std::atomic<bool> orphaned = false;

/// Keeps the caller's affinity and CUDA state as they are, and its signals off our threads.
void on_own_thread(auto work) {
  std::async(std::launch::async, [&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    work();
  }).get();
}

void stop_engine() { delete std::exchange(shared_engine, nullptr); }

void stop_engine_at_exit() {
  if (orphaned.exchange(true)) return;
  if (const std::unique_lock lock(engine_mutex, std::try_to_lock); lock) stop_engine();
}

void restart_engine(const Options& options) {
  stop_engine();
  shared_engine = new Engine(options);
  // After CUDA has registered its own exit handler, so that ours runs first.
  std::atexit(stop_engine_at_exit);
}

}  // namespace

Session::Session(const Options& options) {
  static std::once_flag watching_forks;
  std::call_once(
      watching_forks, pthread_atfork, nullptr, nullptr, +[] { orphaned = true; });

  const auto ready = [&] { return shared_engine != nullptr && shared_engine->suits(options); };
  for (hold_ = std::shared_lock(engine_mutex); !ready(); hold_.lock()) {
    hold_.unlock();
    const std::scoped_lock exclusive(engine_mutex);
    if (!ready()) on_own_thread([&] { restart_engine(options); });
  }
  engine_ = shared_engine;
}

bool Session::possible() { return !orphaned.load(std::memory_order_relaxed); }

}  // namespace tessera::runtime
