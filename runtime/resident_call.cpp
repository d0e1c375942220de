#include "runtime/resident_call.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "runtime/engine.hpp"
#include "runtime/graph.hpp"
#include "runtime/planner/planner.hpp"

namespace tessera::runtime {
namespace {

/// What a call has to keep after it returns, in the order of release from the bottom up.
struct Unfinished {
  Session session;
  std::unique_ptr<Graph> graph;
  std::vector<std::shared_future<Report>> earlier_calls;

  Report finish() && {
    Unfinished owned = std::move(*this);
    // Whatever else happens, the calls that wrote its operands are over when this one is.
    std::packaged_task<Report()> own_work(
        [&] { return std::exchange(owned.graph, nullptr)->finish(); });
    own_work();
    for (const auto& call : owned.earlier_calls) call.wait();
    for (const auto& call : owned.earlier_calls) call.get();
    return own_work.get_future().get();
  }
};

bool start_thread(std::shared_ptr<std::packaged_task<Report()>> work, const Call& call) try {
  std::thread([work = std::move(work), kernel = call.kernel] {
    block_signals();
    (*work)();
  }).detach();
  return true;
} catch (const std::system_error&) {
  return false;
}

}  // namespace

ResidentCall::ResidentCall(const Call& call) : call_(call) {
  // By address, so that calls on the same matrices cannot lock each other out.
  std::set<Resident*> distinct;
  for (const AnyMatrix& operand : call.operands)
    if (is_resident(operand)) distinct.insert(operand.bytes.resident);
  residents_.assign(distinct.begin(), distinct.end());
  for (Resident* resident : residents_) locks_.emplace_back(resident->mutex);
}

bool ResidentCall::is_on_gpus() const {
  return std::any_of(residents_.begin(), residents_.end(), std::mem_fn(&Resident::is_on_gpus));
}

/// A matrix keeps its tiles for whatever comes next, so they suit LU, which minds the most.
Index ResidentCall::choose_tile(const Options& options, Placement placement) const {
  if (options.tile) return std::min(*options.tile, widest_lu_tile);
  const auto size = [](const Resident* resident) {
    return resident->home().rows * resident->home().columns;
  };
  const Resident* largest = *std::max_element(residents_.begin(), residents_.end(),
                                              [&](auto* a, auto* b) { return size(a) < size(b); });
  if (largest->tile() > 0) return largest->tile();
  Index longest = 0;
  for (const AnyMatrix& operand : call_.operands)
    longest = std::max({longest, operand.rows(), operand.bytes.columns});
  if (longest > 1'000'000) return widest_lu_tile;
  const Index edge =
      std::bit_floor<std::uint64_t>(longest / (placement == Placement::gpu ? 8 : 16));
  return placement == Placement::gpu ? std::clamp<Index>(edge, 512, widest_lu_tile)
                                     : std::clamp<Index>(edge, 256, 512);
}

bool ResidentCall::find_room(Engine& engine, const Demand& demand, const Options& options) {
  for (Resident* resident : residents_) resident->catch_up();
  const Index gpus = demand.placement == Placement::cpu ? 0 : std::ssize(engine.gpus());
  // A GPU that has failed refuses new memory, but these may have theirs already.
  if (gpus > 0 && engine.gpus().front()->fault != nullptr) return false;
  return std::all_of(residents_.begin(), residents_.end(), [&](Resident* resident) {
    return resident->spread(engine, demand.tile, gpus, gpu_memory_limit(options));
  });
}

std::optional<Future> ResidentCall::submit(Session& session, Placement placement,
                                           std::optional<Problem> problem, const Options& options) {
  Engine& engine = session.engine();
  Demand demand{placement, choose_tile(options, placement), problem ? problem->flops() : 0};
  demand.has_residents = true;
  demand.problem = problem;
  bool waits = false;
  for (const AnyMatrix& operand : call_.operands) {
    if (operand.bytes.empty()) continue;
    if (placement != Placement::cpu && operand.bytes.rows > tallest_slab) return {};
    demand.add(operand, true);
    waits |= operand.bytes.resident == nullptr;
  }
  if (problem && problem->routine == Routine::getri) {
    const Index bytes = problem->precision.bytes;
    demand.add({{nullptr, problem->n * bytes, problem->n}, bytes}, true);
  }

  if (!find_room(engine, demand, options)) return {};
  Plan plan = make_plan(demand, options, engine);
  if (plan.placement != placement) return {};

  Options kept = options;
  kept.progress = nullptr;
  auto graph = std::make_unique<Graph>(engine, std::move(plan), kept);
  Unfinished unfinished{std::move(session), std::move(graph), {}};
  for (Resident* resident : residents_) {
    unfinished.graph->adopt(*resident);
    if (resident->last_write.valid()) unfinished.earlier_calls.push_back(resident->last_write);
  }
  try {
    call_.submit(*unfinished.graph);
  } catch (...) {
    unfinished.graph->fail(std::current_exception());
  }
  const auto doom = unfinished.graph->doom();
  const auto finish = std::make_shared<std::packaged_task<Report()>>(
      [rest = std::move(unfinished)]() mutable { return std::move(rest).finish(); });

  const std::shared_future<Report> end = finish->get_future();
  for (const AnyMatrix& operand : call_.operands)
    if (is_resident(operand)) operand.bytes.resident->expect(end, doom, !operand.is_const);
  locks_.clear();
  if (waits || !start_thread(finish, call_)) (*finish)();
  if (waits) return Future(end.get());
  return Future(end);
}

void ResidentCall::withdraw(Engine* engine, bool needs_room) {
  for (const AnyMatrix& operand : call_.operands) {
    if (!is_resident(operand)) continue;
    Resident& resident = *operand.bytes.resident;
    operand.is_const && !needs_room ? resident.copy_home(engine) : resident.withdraw(engine);
  }
  try {
    for (const Resident* resident : residents_) resident->throw_if_spoilt();
  } catch (...) {
    spoil_outputs(std::current_exception());
    throw;
  }
  locks_.clear();
}

void ResidentCall::spoil_outputs(const std::exception_ptr& cause) const {
  for (const AnyMatrix& operand : call_.operands)
    if (is_resident(operand) && !operand.is_const) operand.bytes.resident->spoil(cause);
}

}  // namespace tessera::runtime
