#include <tessera/models.hpp>

#include "api/checks.hpp"
#include "runtime/engine.hpp"
#include "runtime/planner/planner.hpp"
#include "runtime/session.hpp"

namespace tessera {
namespace {

using namespace runtime;

Session session_for(const char* function, const Options& options) {
  Checks(function).options(options);
  if (!Session::can_open())
    throw std::runtime_error(std::string(function) + ": the runtime is not available here");
  return Session(options);
}

CutOff cut_off(Routine routine, Precision precision, const Engine& engine) {
  Problem problem{routine, precision, 0, 0, 1};
  CutOff found{problem.name(), {}, {}};
  for (Index n = 64; n < 100'000 && !found.reaches_gpus; n += n / 32) {
    problem.m = problem.n = n;
    if (routine < Routine::potrs || routine == Routine::getri) problem.k = n;
    if (routine == Routine::potrs) problem = {routine, precision, n, 1, n};
    if (rough_seconds(problem) < too_short_to_share) continue;
    const Placement placement =
        choose_placement(problem, Placement::automatic, Latitude::direct, engine).placement;
    if (placement != Placement::direct && !found.leaves_caller) found.leaves_caller = n;
    if (placement == Placement::gpu || placement == Placement::hybrid) found.reaches_gpus = n;
  }
  return found;
}

void add_timings(const Ledger& ledger, std::vector<Timing>& timings) {
  ledger.inspect([&](const Ledger::Histories& histories) {
    for (const auto& [name, history] : histories)
      for (const History::Entry& entry : history.measured()) {
        const auto [rows, columns, depth] = entry.size();
        timings.push_back({ledger.signature(), name, std::llround(rows), std::llround(columns),
                           std::llround(depth), entry.seconds, entry.samples});
      }
  });
}

}  // namespace

MachineModels models(const Options& options) {
  const Session session = session_for("models", options);
  const Engine& engine = session.engine();
  const Models& known = engine.models();
  MachineModels summary;
  summary.folder = known.cache();
  summary.cpu_task_seconds = known.seconds(Cost::cpu_task);
  if (!engine.gpus().empty()) {
    summary.upload_bytes_per_second = 1 / known.seconds(Cost::upload);
    summary.exchange_bytes_per_second = 1 / known.seconds(Cost::exchange);
    summary.launch_seconds = known.device(0).seconds(Work::product(precision<double>, 16, 16, 16));
    summary.gpu_task_seconds = known.seconds(Cost::gpu_task);
  }
  for (std::size_t routine = 0; routine < routine_names.size(); ++routine)
    for (const Precision precision : precisions)
      summary.cut_offs.push_back(cut_off(static_cast<Routine>(routine), precision, engine));
  for (const Ledger* ledger : known.ledgers()) add_timings(*ledger, summary.timings);
  return summary;
}

double expected_seconds(const Problem& problem, const Options& options) {
  const Checks check("expected_seconds");
  check.options(options);
  if (problem.routine < Routine::gemm || problem.routine > Routine::getri)
    check.refuse("problem", "has no such routine");
  if (std::min({problem.m, problem.n, problem.k}) < 0)
    check.refuse("problem", "has a negative size");
  if (problem.fmas() == 0 || !Session::can_open()) return rough_seconds(problem);
  const Session session(options);
  return choose_devices(problem, options, Latitude::direct, session.engine()).seconds;
}

void export_models(const std::string& folder, const Options& options) {
  const Session session = session_for("export_models", options);
  std::filesystem::create_directories(folder);
  for (const Ledger* ledger : session.engine().models().ledgers()) ledger->save_all(folder);
}

void reset_models(const Options& options) {
  session_for("reset_models", options).engine().models().forget();
  // The next engine reads the shipped models again.
  Session::stop_engine();
}

}  // namespace tessera
