#include "dropin/loader.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <mutex>

#include "dropin/fork_gate.hpp"
#include "dropin/settings.hpp"
#include "runtime/address_space.hpp"
#include "runtime/first_at_exit.hpp"

namespace tessera::dropin {
namespace {

std::atomic<pid_t> starter = 0;
std::atomic<const Backend*> running = nullptr;
std::atomic<bool> exiting = false;
Message failure{};

/// Our run path would not do: a sanitizer calls dlopen on our behalf, with its own.
std::string backend_path() {
  Dl_info ignored{};
  void* self = nullptr;
  dladdr1(reinterpret_cast<void*>(&backend_path), &ignored, &self, RTLD_DL_LINKMAP);
  std::array<char, PATH_MAX> folder{};
  dlinfo(self, RTLD_DI_ORIGIN, folder.data());
  return folder.data() + std::string("/" TESSERA_BACKEND);
}

/// A runtime that starts while a fork waits at the gate is not told of that fork.
[[gnu::constructor]] void keep_late_runtime_from_child() {
  thread_local const Backend* before = nullptr;
  pthread_atfork([] { before = running; }, nullptr, [] { running = before; });
}

void begin_exit() {
  exiting = true;
  if (const Backend* backend = running) backend->begin_exit();
}

[[gnu::constructor]] void watch_for_exit() { runtime::call_first_at_exit<begin_exit>(); }

void start() {
  const auto fail = [](const char* why) {
    std::snprintf(failure.data(), failure.size(), "%s", why);
  };
  if (!settings().error.empty()) return fail(settings().error.c_str());
  // CUDA's libraries, the threads and their buffers must leave the program room to go on.
  if (!runtime::has_address_space(2 * GiB +
                                  settings().most_threads() * runtime::computing_thread_bytes))
    return fail("too little address space is left; see ulimit -v");
  const auto no_fork = put_off_forks();
  void* library = dlopen(backend_path().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* open = library != nullptr ? dlsym(library, "tessera_open_backend") : nullptr;
  if (open == nullptr) return fail(dlerror());
  const Wishes wishes{settings().threads, settings().nvblas.tile, settings().nvblas.gpus};
  running = reinterpret_cast<decltype(&tessera_open_backend)>(open)(wishes, failure);
}

}  // namespace

const Backend* load_backend(std::string& error) {
  if (running != nullptr) return running;
  // The child of a fork would wait for ever for a start that another thread had begun.
  if (pid_t first = 0; starter.compare_exchange_strong(first, getpid()) || first == getpid()) {
    static std::once_flag once;
    std::call_once(once, start);
  }
  if (running == nullptr) error = failure.data();
  return running;
}

bool is_start_paid() { return starter != 0; }
bool is_exiting() { return exiting; }

}  // namespace tessera::dropin
