#include "runtime/batch.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "runtime/batch_groups.hpp"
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

Placement place_batch(const Problem& largest, bool gpus_matter, Placement asked,
                      const Engine& engine) {
  if (asked != Placement::automatic) return available(asked, engine);
  if (!gpus_matter || engine.gpus().empty()) return Placement::cpu;
  // A small factorization leaves most of any GPU idle, so the cores are its equals.
  return largest.factors() || cores_rival_gpus(largest.precision, engine) ? Placement::hybrid
                                                                          : Placement::gemm;
}

double sum(std::span<const Group> groups, double Group::*amount) {
  return std::transform_reduce(groups.begin(), groups.end(), 0.0, std::plus(), std::mem_fn(amount));
}

void do_directly(const Batch& batch, Index first, Index end) {
  for (Index item = first; item < end; ++item) batch.directly(item);
}

/// On the graph's thread and the idle workers, until the graph fails.
void run_beside(Graph& graph, const Batch& batch, std::span<const Group> groups,
                std::atomic<double>& flops_done) {
  if (groups.empty()) return;
  share(std::ssize(groups), [&, caller = std::this_thread::get_id()](Index i) {
    if (std::this_thread::get_id() == caller) graph.show_progress();
    if (graph.is_doomed()) return;
    do_directly(batch, groups[i].first, groups[i].end);
    flops_done += groups[i].flops;
  });
}

}  // namespace

Report dispatch(const Batch& batch, const Options& options) {
  const bool wants_tasks = options.tile || options.placement == Placement::gpu;
  const double least = wants_tasks ? 0 : least_group;
  std::vector<Group> groups = group_items(batch, least, options);
  const double total = sum(groups, &Group::seconds);
  if (groups.empty() || is_best_left_to_caller(total, options)) {
    do_directly(batch, 0, batch.size);
    return {};
  }

  // Longest first, so that all devices end together. These groups are all single items.
  const auto short_ones = std::stable_partition(
      groups.begin(), groups.end(), [&](const Group& group) { return group.seconds > 2 * least; });
  std::ranges::sort(groups.begin(), short_ones, std::greater(), &Group::seconds);
  const auto first_under = [&](double length) {
    return std::ranges::partition_point(groups,
                                        [&](const Group& group) { return group.seconds > length; });
  };

  const Session session(options);
  const Engine& engine = session.engine();
  const double started = now();
  const Problem largest = batch.problem(groups.front().first);
  auto tasks_end = first_under(largest.factors() ? least_factor_task : least_product_task);
  const bool gpus_matter = sum({groups.begin(), tasks_end}, &Group::seconds) > total / 3;
  Demand demand{place_batch(largest, gpus_matter, options.placement, engine),
                std::min(options.tile.value_or(widest_lu_tile), widest_lu_tile)};
  // Among cores, a task is only for an item that would otherwise end last: others can help with it.
  if (demand.placement == Placement::cpu)
    tasks_end = first_under(std::max(least_product_task, total / engine.cores()));
  if (wants_tasks) tasks_end = groups.end();
  tasks_end = std::stable_partition(groups.begin(), tasks_end,
                                    [](const Group& group) { return group.flops > 0; });
  const std::span tasks(groups.begin(), tasks_end);
  const std::span others(tasks_end, groups.end());

  demand.is_batch = true;
  demand.flops = sum(tasks, &Group::flops);
  for (const Group& task : tasks)
    for (const AnyMatrix& operand : batch.operands(task.first))
      demand.add(operand, largest.is_columnar());
  const DeviceUse beside{std::ssize(others), sum(others, &Group::flops)};
  std::atomic<double> flops_done = 0;
  Options overall = options;
  if (options.progress)
    overall.progress = [&](double of_tasks) {
      options.progress((of_tasks * demand.flops + flops_done) /
                       std::max(demand.flops + beside.flops, 1.0));
    };
  Graph graph(session.engine(), make_plan(demand, options, engine), overall);
  for (const Group& task : tasks) batch.submit(graph, task.first);
  run_beside(graph, batch, others, flops_done);

  Report report = graph.finish();
  report.cpu += beside;
  report.seconds = now() - started;
  return report;
}

}  // namespace tessera::runtime
