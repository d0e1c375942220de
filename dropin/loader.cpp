#include "dropin/loader.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <mutex>

#include "dropin/settings.hpp"

namespace tessera::dropin {
namespace {

std::atomic<pid_t> starter = 0;
std::atomic<const Backend*> running = nullptr;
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

void start() {
  const auto fail = [](const char* why) {
    std::snprintf(failure.data(), failure.size(), "%s", why);
  };
  if (!settings().error.empty()) return fail(settings().error.c_str());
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

}  // namespace tessera::dropin
