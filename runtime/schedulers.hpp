#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace tessera::runtime {

/// Ours, then those of StarPU's that respect the limits which a plan sets on a task's workers.
constexpr auto schedulers =
    std::to_array<std::string_view>({"tessera", "eager", "prio", "random", "ws", "lws", "dm",
                                     "dmda", "dmdar", "dmdas", "dmdasd", "modular-heft"});

inline bool is_scheduler(std::string_view name) {
  return std::find(schedulers.begin(), schedulers.end(), name) != schedulers.end();
}

inline std::string scheduler_list() {
  std::string list;
  for (const std::string_view name : schedulers) list.append(list.empty() ? "" : ", ").append(name);
  return list;
}

}  // namespace tessera::runtime
