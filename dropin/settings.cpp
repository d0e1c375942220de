#include "dropin/settings.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>

#include "runtime/plain_text.hpp"

namespace tessera::dropin {
namespace {

/// A privileged program must not load or write what its caller names.
std::optional<std::string> variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

Offload offload_named(const std::string& name) {
  const auto* found =
      std::ranges::find(offload_names, name.empty() ? "auto" : runtime::as_keyword(name));
  if (found == offload_names.end())
    throw std::invalid_argument(offload_variable +
                                (": expected auto, always or never, not '" + name + "'"));
  return static_cast<Offload>(found - offload_names.begin());
}

NvblasConfig nvblas_config_at(const std::string& path) try {
  if (path.empty()) return {};
  std::ifstream file(path);
  if (!file) throw std::invalid_argument(std::strerror(errno));
  return NvblasConfig::read(file);
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument("NVBLAS_CONFIG_FILE: " + path + ": " + error.what());
}

Index thread_limit() {
  for (const char* name :
       {"OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "OMP_NUM_THREADS"})
    if (const int limit = std::atoi(variable(name).value_or("").c_str()); limit > 0) return limit;
  return 0;
}

/// Asking CUDA would load it.
bool may_have_gpu() {
  const std::string visible = variable("CUDA_VISIBLE_DEVICES").value_or("0");
  return TESSERA_WITH_CUDA && runtime::trimmed(variable("TESSERA_GPUS").value_or("")) != "0" &&
         !visible.empty() && !visible.starts_with('-') &&
         (access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0);
}

}  // namespace

Settings Settings::from_environment() {
  Settings settings;
  cpu_set_t mask;
  settings.cpus = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : CPU_SETSIZE;
  if (const Index limit = thread_limit(); limit < settings.cpus) settings.threads = limit;
  settings.may_have_gpu = dropin::may_have_gpu();
  try {
    if (const std::string path = variable(report_variable).value_or(""); !path.empty())
      settings.report = std::filesystem::absolute(path);
    settings.offload = offload_named(variable(offload_variable).value_or(""));
    settings.nvblas = nvblas_config_at(variable("NVBLAS_CONFIG_FILE").value_or(""));
  } catch (const std::exception& error) {
    settings.error = error.what();
  }
  return settings;
}

const Settings& settings() {
  // Never destroyed: exit handlers may call BLAS.
  static const Settings& settings = *new Settings(Settings::from_environment());
  return settings;
}

}  // namespace tessera::dropin
