#include "runtime/dispatch.hpp"

#include "runtime/engine.hpp"
#include "runtime/graph.hpp"
#include "runtime/planner/placement.hpp"
#include "runtime/planner/planner.hpp"
#include "runtime/resident_call.hpp"
#include "runtime/schedulers.hpp"
#include "runtime/shared_work.hpp"

namespace tessera::runtime {
namespace {

/// Seconds on one core.
constexpr double always_worth_a_start = 6e-3;
constexpr double too_short_for_a_graph = 3e-3;
constexpr double shortest_part = 5e-6;
constexpr double start_seconds = 0.3;

bool asks_for_graph(const Options& options) {
  return options.tile || !options.trace.empty() || !options.graph.empty() ||
         options.emulation == Emulation::always;
}

/// Counts the calls in progress.
class Company {
 public:
  Company() : entered_(++entries), was_alone_(inside++ == 0) {}
  Company(const Company&) = delete;
  Company& operator=(const Company&) = delete;
  ~Company() {
    last_end = Clock::now();
    --inside;
  }

  static bool any() { return inside > 0; }
  static bool is_in_a_burst() { return Clock::now() - last_end.load() < Roster::lingering; }
  [[nodiscard]] bool alone() const { return was_alone_ && entries == entered_; }

 private:
  static inline std::atomic<Index> entries = 0;
  static inline std::atomic<Index> inside = 0;
  static inline std::atomic<Clock::time_point> last_end;
  Index entered_;
  bool was_alone_;
};

/// Short calls start the runtime only once they have taken as long as that does.
bool have_earned_a_start(double seconds) {
  static std::atomic<double> spent = 0;
  if ((spent += seconds) < start_seconds) return false;
  spent = 0;
  return true;
}

bool may_be_direct(const Options& options) {
  return options.placement == Placement::automatic && !simulated && !asks_for_graph(options);
}

bool is_too_short(double seconds, const Options& options) {
  if (seconds > always_worth_a_start) return false;
  // Threads that make short calls side by side already keep the cores busy.
  if (seconds < too_short_to_share || Company::any()) return true;
  return !Session::is_ready_for(options) && !have_earned_a_start(seconds);
}

bool has_residents(const Call& call) {
  return std::any_of(call.operands.begin(), call.operands.end(), is_resident);
}

/// For a call that waits, and whose resident operands are home.
auto spoiling_on_failure(const Call& call, auto work) try { return work(); } catch (...) {
  ResidentCall(call).spoil_outputs(std::current_exception());
  throw;
}

Report run_as_tasks(const Call& call, Graph& graph) {
  return spoiling_on_failure(call, [&] {
    call.submit(graph);
    return graph.finish();
  });
}

Report run_directly(const Call& call) {
  if (has_residents(call)) {
    const std::optional<Session> session = Session::of_running_engine();
    ResidentCall(call).withdraw(session ? &session->engine() : nullptr, false);
  }
  Report report;
  report.info = spoiling_on_failure(call, [&] { return call.directly({}); });
  return report;
}

/// The caller runs the direct form, and the workers take parts of its kernels.
Report run_with_helpers(const Problem& problem, const Call& call, Engine& engine) {
  const Roster::Shift shift(engine.roster(), Crew::of_cores(engine.cores()));
  Report report;
  report.placement = Placement::cpu;
  const double started = now() + seconds_borrowed();
  report.info = call.directly({.count = engine.cores(),
                               .critical = true,
                               .cheapest_part = shortest_part * rough_fmas(problem.precision)});
  report.cpu = {1, problem.flops(), now() + seconds_borrowed() - started};
  report.codelets[problem.name()].cpu = report.cpu;
  return report;
}

bool shapes_graph(const Options& options) {
  return asks_for_graph(options) || options.streams || options.scheduler != schedulers.front();
}

Latitude latitude_for(const Options& options) {
  if (!may_be_direct(options)) return Latitude::tasks;
  return shapes_graph(options) ? Latitude::direct : Latitude::trial;
}

}  // namespace

bool is_best_left_to_caller(double seconds, const Options& options) {
  return options.placement == Placement::direct ||
         (may_be_direct(options) && is_too_short(seconds, options)) || !Session::can_open();
}

Future dispatch(const Problem& problem, const Options& options, const Call& call) {
  const double rough = rough_seconds(problem);
  const bool stays_put =
      has_residents(call) && options.placement != Placement::direct && Session::can_open();
  const bool is_direct =
      problem.fmas() == 0 || (!stays_put && is_best_left_to_caller(rough, options));
  if (is_direct && rough < too_short_to_share) return run_directly(call);
  const Company company;
  // A direct call that is asked for can still teach the models.
  const bool teaches = options.placement == Placement::direct && problem.fmas() > 0 &&
                       !has_residents(call) && Session::is_ready_for(options) &&
                       Session::can_open();
  if (is_direct && !teaches) return run_directly(call);

  Session session(options);
  Engine& engine = session.engine();
  const double started = now();
  const Latitude latitude = stays_put ? Latitude::tasks : latitude_for(options);
  Placement placement = choose_devices(problem, options, latitude, engine).placement;
  ResidentCall residents(call);
  if (stays_put) {
    if (options.placement == Placement::automatic && placement == Placement::cpu &&
        residents.is_on_gpus())
      placement = Placement::gpu;
    if (auto future = residents.submit(session, placement, problem, options)) return *future;
    residents.withdraw(&engine, true);
  }

  Report report;
  bool typical = true;
  if (placement == Placement::direct) {
    report.info = call.directly({});
  } else if (placement == Placement::cpu && rough < too_short_for_a_graph && !simulated &&
             !shapes_graph(options)) {
    // A burst wakes the workers only once, so the calls that meet them cold say little.
    typical = engine.roster().is_warm() || !Company::is_in_a_burst();
    report = run_with_helpers(problem, call, engine);
  } else {
    Graph graph(engine, make_plan(problem, placement, options, engine), options);
    report = run_as_tasks(call, graph);
    typical = !shapes_graph(options) && !graph.plan().streams() && !graph.plan().emulates();
  }
  report.seconds = now() - started;
  if (typical && company.alone())
    learn_from_call(problem, report.placement, report.seconds, engine);
  return report;
}

Future dispatch_kernel(bool has_cuda, const Options& options, const Call& call) {
  constexpr Index usual_tile = 512;
  if (options.placement == Placement::direct || !Session::can_open()) return run_directly(call);
  const Company company;
  Session session(options);
  Engine& engine = session.engine();
  Placement placement =
      options.placement == Placement::automatic ? Placement::hybrid : options.placement;
  placement = has_cuda ? available(placement, engine) : Placement::cpu;

  ResidentCall residents(call);
  if (!residents.empty()) {
    if (auto future = residents.submit(session, placement, {}, options)) return *future;
    residents.withdraw(&engine, true);
  }
  // Thin matrices get longer tiles.
  const Index thickness =
      std::min({call.operands[0].rows(), call.operands[0].bytes.columns, usual_tile});
  Demand demand{placement, std::min(options.tile.value_or(usual_tile * usual_tile / thickness),
                                    Index{1} << 20)};
  for (const AnyMatrix& operand : call.operands) demand.add(operand, false);
  Graph graph(engine, make_plan(demand, options, engine), options);
  return run_as_tasks(call, graph);
}

}  // namespace tessera::runtime
