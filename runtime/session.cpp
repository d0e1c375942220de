#include "runtime/session.hpp"

#include <pthread.h>

#include <cfenv>
#include <csignal>
#include <future>
#include <utility>

#include "runtime/dynamic_loader.hpp"
#include "runtime/engine.hpp"
#include "runtime/first_at_exit.hpp"

namespace tessera::runtime {
namespace {

struct Shared {
  /// Held while waiting for a restart, so that a stream of other calls cannot put it off for ever.
  std::mutex entrance;
  std::mutex mutex;
  std::condition_variable deserted;
  Index sessions = 0;
  Engine* engine = nullptr;
};

/// Never destroyed: at exit, other threads may still be inside a call.
Shared& shared() {
  static Shared& instance = *new Shared;
  return instance;
}

std::atomic<bool> exiting = false;
std::atomic<bool> closed = false;
std::atomic<bool> is_running = false;
bool forked = false;
thread_local bool inside_callback = false;

bool is_within_reach() { return !closed && !inside_callback; }

/// Keeps the caller's affinity and CUDA state as they are.
void on_own_thread(auto work) {
  if (simulated) return work();
  std::async(std::launch::async, [&] {
    block_signals();
    // The workers inherit it, and outlast whatever rounding or traps the caller has now.
    std::fesetenv(FE_DFL_ENV);
    work();
  }).get();
}

/// Other threads' calls get some time to end, because CUDA is about to be unloaded under them.
bool calls_end_in_time(std::unique_lock<std::mutex>& lock) {
  static const auto deadline = Clock::now() + std::chrono::seconds(10);
  return shared().deserted.wait_until(lock, deadline, [] { return shared().sessions == 0; });
}

[[gnu::constructor]] void watch_for_exit() { call_first_at_exit<Session::begin_exit>(); }

/// The workers need no stopping: they sleep.
void close_at_exit() {
  if (closed.exchange(true) || inside_callback) return;
  std::unique_lock lock(shared().mutex);
  if (!calls_end_in_time(lock) || shared().engine == nullptr) return;
  shared().engine->models().save();
  for (const auto& gpu : shared().engine->gpus()) gpu->free_unused_memory();
}

/// With no options, leaves no engine.
void replace_engine(std::unique_lock<std::mutex>& lock, const Options* options) {
  // Of a first start, can_open has already asked.
  if (is_running && is_inside_loader())
    throw std::runtime_error("the runtime cannot restart while a plug-in is loaded or unloaded");
  shared().deserted.wait(lock, [] { return shared().sessions == 0; });
  on_own_thread([&] {
    is_running = false;
    delete std::exchange(shared().engine, nullptr);
    if (options == nullptr) return;
    shared().engine = new Engine(*options);
    is_running = true;
    // After CUDA has registered its own exit handler, so that ours runs first.
    std::atexit(close_at_exit);
  });
}

}  // namespace

Session::Session(const Options& options) {
  static std::once_flag watching_forks;
  std::call_once(watching_forks,
                 [] { pthread_atfork(nullptr, nullptr, [] { closed = forked = true; }); });

  const std::scoped_lock entering(shared().entrance);
  std::unique_lock lock(shared().mutex);
  if (shared().engine == nullptr || !shared().engine->suits(options))
    replace_engine(lock, &options);
  ++shared().sessions;
  engine_.reset(shared().engine);
}

std::optional<Session> Session::of_running_engine() {
  if (!is_within_reach()) return {};
  const std::scoped_lock entering(shared().entrance);
  const std::scoped_lock lock(shared().mutex);
  if (shared().engine == nullptr) return {};
  Session session;
  ++shared().sessions;
  session.engine_.reset(shared().engine);
  return session;
}

void Session::Leave::operator()(Engine*) const {
  const std::scoped_lock lock(shared().mutex);
  if (--shared().sessions == 0) shared().deserted.notify_all();
}

bool Session::is_ready_for(const Options& options) {
  const std::unique_lock lock(shared().mutex, std::try_to_lock);
  return lock && shared().engine != nullptr && shared().engine->suits(options);
}

void Session::stop_engine() {
  const std::scoped_lock entering(shared().entrance);
  std::unique_lock lock(shared().mutex);
  replace_engine(lock, nullptr);
}

void Session::begin_exit() {
  exiting = true;
  if (!is_running || !is_within_reach()) return;
  std::unique_lock lock(shared().mutex);
  calls_end_in_time(lock);
}

bool Session::can_open() {
  return !exiting && is_within_reach() && (is_running || !is_inside_loader());
}
bool Session::is_forked() { return forked; }

Session::Callback::Callback() { inside_callback = true; }
Session::Callback::~Callback() { inside_callback = false; }

bool Session::Callback::is_running() { return inside_callback; }

void block_signals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

}  // namespace tessera::runtime
