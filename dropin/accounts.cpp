#include "dropin/accounts.hpp"

#include <pthread.h>

#include <nlohmann/json.hpp>

#include "dropin/clock.hpp"
#include "dropin/settings.hpp"
#include "runtime/replacement.hpp"

namespace tessera::dropin {
namespace {

namespace fs = std::filesystem;

double born = 0;
double seconds_writing = 0;

void begin_life() {
  seconds_writing = 0;
  born = seconds_now();
}

/// Before the program can change its folder, or fork.
[[gnu::constructor]] void prepare_report() {
  if (secure_getenv(report_variable) == nullptr) return;
  accounts();
  begin_life();
}

std::string text_of(Tally& tally) {
  tally.run_seconds = seconds_now() - born;
  return tally.to_json().dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

void write_report(Tally& tally) {
  std::string path = settings().report;
  const std::size_t mark = path.rfind("%p");
  if (mark != std::string::npos) path.replace(mark, 2, std::to_string(getpid()));
  // A shell, and every tool that it runs, must leave the report of the program that made calls.
  if (tally.sums.empty() &&
      (mark != std::string::npos || (fs::is_regular_file(path) && !fs::is_empty(path))))
    return;
  runtime::replace_text(path, text_of(tally));
}

[[gnu::destructor]] void write_last_report() try {
  if (born == 0 || settings().report.empty()) return;
  const std::scoped_lock lock(accounts().mutex);
  Tally& tally = accounts().tally;
  std::FILE* stream = runtime::standard_stream_at(settings().report);
  if (stream == nullptr) return write_report(tally);
  if (!tally.sums.empty()) std::fputs(text_of(tally).c_str(), stream);
} catch (const std::exception& error) {
  // The user has asked for output, and would otherwise read a stale file.
  std::fprintf(stderr, "%s: %s\n", report_variable, error.what());
}

}  // namespace

void Accounts::keep_report_fresh() {
  constexpr double affordable_share = 0.005;
  constexpr double allowance_seconds = 5e-3;
  const double started = seconds_now();
  if (born == 0 || seconds_writing > allowance_seconds + affordable_share * (started - born))
    return;
  try {
    if (runtime::standard_stream_at(settings().report) == nullptr) write_report(tally);
  } catch (const std::exception&) {
    // The last attempt will say why.
  }
  seconds_writing += seconds_now() - started;
}

Accounts& accounts() {
  // Never destroyed: exit handlers may call BLAS.
  static Accounts& instance = []() -> Accounts& {
    pthread_atfork([] { accounts().mutex.lock(); }, [] { accounts().mutex.unlock(); },
                   [] {
                     accounts().tally = {.sums = {}, .error = accounts().tally.error};
                     if (born != 0) begin_life();
                     accounts().mutex.unlock();
                   });
    const Settings& asked = settings();
    return *new Accounts{
        {}, {asked.most_threads(), asked.may_have_gpu}, {.sums = {}, .error = asked.error}};
  }();
  return instance;
}

void note_error(const std::string& error, bool is_failure) {
  const std::scoped_lock lock(accounts().mutex);
  if (accounts().tally.error.empty() || is_failure) accounts().tally.error = error;
}

}  // namespace tessera::dropin
