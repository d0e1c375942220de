#pragma once

#include "tests/drivers/programs.hpp"

namespace tessera::drivers {

/// Runs other people's programs with the drop-in.
class DropIn : public Programs {
 protected:
  static inline const std::string always = "TESSERA_OFFLOAD=always TESSERA_TILE=32 ";
  /// Netlib's slow reference libraries, in place of the system's choice.
  static inline const std::string reference =
      "LD_LIBRARY_PATH=" SYSTEM_LIBRARIES "/blas:" SYSTEM_LIBRARIES "/lapack ";

  static std::string built(const std::string& file) {
    return "'" + (installation() / file).string() + "' ";
  }

  int preloaded(const std::string& command, const std::string& environment) {
    return shell("TESSERA_REPORT=report.json LD_PRELOAD=$LD_PRELOAD:" +
                 built("lib/libtessera_blas.so") + environment + " " + command);
  }
  int call(const std::string& steps, const std::string& environment = "") {
    return preloaded(built("tests/caller") + steps, environment);
  }

  static nlohmann::json report() { return nlohmann::json::parse(contents("report.json")); }
  static nlohmann::json of(const std::string& routine) { return report()["routines"][routine]; }
};

}  // namespace tessera::drivers
