#pragma once

#include <mutex>

#include "dropin/advisor.hpp"
#include "dropin/report.hpp"

namespace tessera::dropin {

/// What the process's threads have learned and counted. It writes the report at exit.
struct Accounts {
  std::mutex mutex;
  Advisor advisor;
  Tally tally{};

  /// Under the mutex. A process may never reach its exit handlers, as a pool's workers do not.
  void keep_report_fresh();
};

Accounts& accounts();

/// The report keeps the first error, unless a failure follows.
void note_error(const std::string& error, bool is_failure = false);

}  // namespace tessera::dropin
