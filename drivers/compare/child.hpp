#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace tessera::drivers {

struct ChildResult {
  std::string output;
  std::string failure;  ///< Empty if the program ended with status 0.
};

/// Runs a program, with no shell between, and kills it if it outlasts the limit.
ChildResult run_child(std::vector<std::string> arguments, std::chrono::seconds limit);

}  // namespace tessera::drivers
