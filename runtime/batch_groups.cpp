#include "runtime/batch_groups.hpp"

#include "runtime/arithmetic.hpp"
#include "runtime/engine.hpp"
#include "runtime/planner/placement.hpp"
#include "runtime/session.hpp"
#include "runtime/shared_work.hpp"

namespace tessera::runtime {
namespace {

constexpr double call_overhead = 0.2e-6;
/// Some tens of microseconds of checks.
constexpr Index items_a_part = 1000;

std::vector<Group> group_range(const Batch& batch, Index first, Index end, double least) {
  std::vector<Group> groups;
  for (Index item = first; item < end; ++item) {
    const Problem problem = batch.problem(item);
    const double seconds = call_overhead + rough_seconds(problem);
    if (groups.empty() || std::max(groups.back().seconds, seconds) >= least)
      groups.push_back({item, item});
    Group& group = groups.back();
    ++group.end;
    group.seconds += seconds;
    group.flops += problem.flops();
  }
  return groups;
}

}  // namespace

std::vector<Group> group_items(const Batch& batch, double seconds, const Options& options) {
  if (batch.size < 4 * items_a_part || options.placement == Placement::direct ||
      !Session::can_open() || !Session::is_ready_for(options))
    return group_range(batch, 0, batch.size, seconds);

  // On one thread, checking small items takes a third as long as doing them on sixteen.
  struct Part {
    std::vector<Group> groups;
    std::exception_ptr error;
  };
  std::vector<Part> parts(ceil_div(batch.size, items_a_part));
  const Session session(options);
  const Roster::Shift shift(session.engine().roster(), Crew::of_cores(session.engine().cores()));
  share(std::ssize(parts), [&](Index part) {
    const Index first = part * items_a_part;
    try {
      parts[part].groups =
          group_range(batch, first, std::min(first + items_a_part, batch.size), seconds);
    } catch (...) {
      parts[part].error = std::current_exception();
    }
  });
  std::vector<Group> groups;
  for (const Part& part : parts) {
    if (part.error) std::rethrow_exception(part.error);
    groups.insert(groups.end(), part.groups.begin(), part.groups.end());
  }
  return groups;
}

}  // namespace tessera::runtime
