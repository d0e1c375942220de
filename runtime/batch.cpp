#include "runtime/batch.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "runtime/engine.hpp"
#include "runtime/graph.hpp"
#include "runtime/planner/placement.hpp"
#include "runtime/planner/planner.hpp"
#include "runtime/shared_work.hpp"

namespace tessera::runtime {
namespace {

// Seconds on one core.
constexpr double least_group = 40e-6;
/// From here a GPU earns the cores that copy for it. A factorization moves more for its flops.
constexpr double least_product_task = 1e-3;
constexpr double least_factor_task = 12e-3;
constexpr double call_overhead = 0.2e-6;

Placement place_batch(const Problem& largest, bool gpus_matter, Placement asked,
                      const Engine& engine) {
  if (asked != Placement::automatic) return available(asked, engine);
  if (!gpus_matter || engine.gpus().empty()) return Placement::cpu;
  // A small factorization leaves most of any GPU idle, so the cores are its equals.
  return largest.factors() || cores_rival_gpus(largest.precision, engine) ? Placement::hybrid
                                                                          : Placement::gemm;
}

/// The items that are no tasks, in runs that are each worth a core's while.
class Groups {
 public:
  Groups(const Batch& batch, std::span<const Index> items, std::span<const double> seconds)
      : batch_(batch) {
    for (auto first = items.begin(), last = first; first != items.end(); first = last) {
      double flops = 0;
      for (double length = 0; last != items.end() && length < least_group; ++last) {
        length += seconds[*last];
        flops += batch.problems[*last].flops();
      }
      groups_.push_back({{first, last}, flops});
      use_ += {1, flops};
    }
  }

  [[nodiscard]] const DeviceUse& use() const { return use_; }
  [[nodiscard]] double flops_done() const { return flops_done_; }

  /// On the graph's thread and the idle workers, until the graph fails.
  void run_beside(Graph& graph) {
    if (groups_.empty()) return;
    share(std::ssize(groups_), [&, caller = std::this_thread::get_id()](Index group) {
      if (std::this_thread::get_id() == caller) graph.show_progress();
      if (graph.is_doomed()) return;
      for (const Index item : groups_[group].items) batch_.directly(item);
      flops_done_ += groups_[group].flops;
    });
  }

 private:
  struct Group {
    std::span<const Index> items;
    double flops;
  };

  const Batch& batch_;
  std::vector<Group> groups_;
  DeviceUse use_;
  std::atomic<double> flops_done_ = 0;
};

}  // namespace

Report dispatch(const Batch& batch, const Options& options) {
  std::vector<double> seconds;
  seconds.reserve(batch.problems.size());
  for (const Problem& problem : batch.problems)
    seconds.push_back(call_overhead + rough_seconds(problem));
  std::vector<Index> order(seconds.size());
  std::iota(order.begin(), order.end(), 0);
  const auto sum = [&](auto first, auto last) {
    return std::transform_reduce(first, last, 0.0, std::plus(),
                                 [&](Index i) { return seconds[i]; });
  };
  const double total = sum(order.begin(), order.end());
  if (order.empty() || is_best_left_to_caller(total, options)) {
    for (const Index item : order) batch.directly(item);
    return {};
  }

  // Longest first, so that all devices end together.
  const auto short_ones = std::stable_partition(order.begin(), order.end(),
                                                [&](Index i) { return seconds[i] > least_group; });
  std::sort(order.begin(), short_ones, [&](Index i, Index j) { return seconds[i] > seconds[j]; });
  const auto first_under = [&](double length) {
    return std::partition_point(order.begin(), short_ones,
                                [&](Index i) { return seconds[i] > length; });
  };

  const Session session(options);
  const Engine& engine = session.engine();
  const double started = now();
  const Problem& largest = batch.problems[order.front()];
  auto grouped = first_under(largest.factors() ? least_factor_task : least_product_task);
  Demand demand{
      place_batch(largest, sum(order.begin(), grouped) > total / 3, options.placement, engine),
      std::min(options.tile.value_or(widest_lu_tile), widest_lu_tile)};
  // Among cores, a task is only for an item that would otherwise end last: others can help with it.
  if (demand.placement == Placement::cpu)
    grouped = first_under(std::max(least_product_task, total / engine.cores()));
  if (options.tile || demand.placement == Placement::gpu) grouped = order.end();
  grouped = std::stable_partition(order.begin(), grouped,
                                  [&](Index i) { return batch.problems[i].fmas() > 0; });
  demand.is_batch = true;
  for (const Index item : std::span(order.begin(), grouped)) {
    demand.flops += batch.problems[item].flops();
    for (const AnyMatrix& operand : batch.operands(item))
      demand.add(operand, largest.is_columnar());
  }
  Groups groups(batch, std::span(grouped, order.end()), seconds);
  Options overall = options;
  if (options.progress)
    overall.progress = [&](double of_tasks) {
      options.progress((of_tasks * demand.flops + groups.flops_done()) /
                       std::max(demand.flops + groups.use().flops, 1.0));
    };
  Graph graph(session.engine(), make_plan(demand, options, engine), overall);
  for (const Index item : std::span(order.begin(), grouped)) batch.submit(graph, item);
  groups.run_beside(graph);

  Report report = graph.finish();
  report.cpu += groups.use();
  report.seconds = now() - started;
  return report;
}

}  // namespace tessera::runtime
