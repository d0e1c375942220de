#pragma once

#include <string>
#include <tessera/export.hpp>
#include <tessera/options.hpp>
#include <vector>

namespace tessera {

/// The hardware that calls run on.
struct Machine {
  std::string cpu;
  Index cores = 0;
  std::vector<std::string> gpus;
};

/// Starts the runtime, as the first large call otherwise would, and says what it found.
TESSERA_API Machine start(const Options& options = default_options());

TESSERA_API std::string_view version();

namespace detail {
/// For the drop-in, which may load the library on a thread that cannot see the process's end.
TESSERA_API void begin_exit();
}  // namespace detail

}  // namespace tessera
