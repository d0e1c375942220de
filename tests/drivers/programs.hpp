#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "drivers/support/installation.hpp"
#include "tests/drivers/scratch_folder.hpp"

namespace tessera::drivers {

using testing::HasSubstr;

/// Runs the programs as a user does.
class Programs : public InScratchFolder {
 protected:
  /// Runs `tessera-<command>`, and returns its exit status.
  int run(const std::string& command, const std::string& environment = "") {
    return shell(environment + " '" + installation().string() + "'/bin/tessera-" + command);
  }

  int shell(const std::string& command) {
    const int status = std::system((command + " >out 2>err").c_str());
    out = contents("out");
    err = contents("err");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  [[nodiscard]] std::vector<nlohmann::json> records() const {
    std::vector<nlohmann::json> records;
    std::istringstream lines(out);
    for (std::string line; std::getline(lines, line);)
      records.push_back(nlohmann::json::parse(line));
    return records;
  }

  static void put_array(const std::string& name, const std::string& size_and_values) {
    put(name, "%%MatrixMarket matrix array real general\n" + size_and_values);
  }

  void expect_refusal(const std::string& command, const std::string& message) {
    EXPECT_EQ(run(command), 2) << command;
    EXPECT_THAT(err, HasSubstr(message));
  }

  std::string out;
  std::string err;
};

}  // namespace tessera::drivers
