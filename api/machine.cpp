#include <tessera/machine.hpp>

#include "api/checks.hpp"
#include "runtime/engine.hpp"
#include "runtime/session.hpp"

namespace tessera {

Machine start(const Options& options) {
  Checks("start").options(options);
  if (!runtime::Session::can_open()) return {runtime::Topology().cpu_name(), 1, {}};
  const runtime::Session session(options);
  const runtime::Engine& engine = session.engine();
  Machine machine{engine.cpu_name(), engine.cores(), {}};
  for (const auto& gpu : engine.gpus())
    machine.gpus.push_back(gpu->properties().specification.name);
  return machine;
}

std::string_view version() { return TESSERA_VERSION; }

void detail::begin_exit() { runtime::Session::begin_exit(); }

}  // namespace tessera
