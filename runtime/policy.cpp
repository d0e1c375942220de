#include "runtime/policy.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "runtime/codelet.hpp"
#include "runtime/engine.hpp"
#include "runtime/graph.hpp"

namespace tessera::runtime {
namespace {

/// Ready tasks for workers that are interchangeable.
class Queue {
 public:
  void push(starpu_task* job) {
    const std::scoped_lock lock(lock_);
    jobs_.emplace(Key{-job->priority, task_of(job).sequence}, job);
    empty_ = false;
    backlog_ += job->predicted;
  }

  /// The most urgent task that `wanted` accepts.
  starpu_task* pop(auto wanted) {
    if (empty_) return nullptr;
    const std::scoped_lock lock(lock_);
    const auto entry = std::find_if(jobs_.begin(), jobs_.end(),
                                    [&](const auto& entry) { return wanted(entry.second); });
    if (entry == jobs_.end()) return nullptr;
    empty_ = jobs_.size() == 1;
    return jobs_.extract(entry).mapped();
  }

  void finished(const starpu_task* job) { backlog_ -= job->predicted; }

  /// Microseconds of work that are waiting or running.
  [[nodiscard]] double backlog() const { return backlog_; }

 private:
  using Key = std::pair<int, Index>;

  alignas(64) std::atomic<bool> empty_ = true;
  alignas(64) SpinLock lock_;
  std::multimap<Key, starpu_task*> jobs_;
  std::atomic<double> backlog_ = 0;
};

Queue& queue_of(const Seat& seat) {
  static auto& queues = *new std::array<Queue, 1 + 2 * STARPU_MAXCUDADEVS>;  // Outlives exit().
  return queues[seat.on_gpu() ? 1 + 2 * seat.gpu + seat.is_express() : 0];
}

bool is_valid_on(starpu_data_handle_t handle, unsigned node) {
  int valid = 0;
  starpu_data_query_status(handle, static_cast<int>(node), nullptr, &valid, nullptr);
  return valid != 0;
}

bool inputs_have_arrived(const starpu_task* job, unsigned node) {
  for (int i = job->nbuffers - 1; i >= 0; --i)
    if ((job->dyn_modes[i] & STARPU_R) && !is_valid_on(job->dyn_handles[i], node)) return false;
  return true;
}

double expected_transfer(const starpu_task* job, unsigned node) {
  double bytes = 0;
  for (int i = 0; i < job->nbuffers; ++i)
    if ((job->dyn_modes[i] & STARPU_R) && !starpu_data_is_on_node(job->dyn_handles[i], node))
      bytes += static_cast<double>(starpu_data_get_size(job->dyn_handles[i]));
  return 1e6 * bytes / bus_bytes_per_second;
}

/// From history; for a shape never seen, from the flop count.
double expected_length(starpu_task* job, int worker) {
  const double history = starpu_task_worker_expected_length(job, worker, job->sched_ctx, 0);
  if (!std::isnan(history)) return history;
  const Engine& engine = Engine::running();
  return 1e6 * job->flops /
         device_flops(engine, engine.seats()[worker].gpu, task_of(job).info.precision);
}

/// One worker that stands for each queue open to the task, and how many it stands for.
std::vector<std::pair<int, int>> candidates_for(const Task& task) {
  const auto seats = Engine::running().seats();
  std::vector<std::pair<int, int>> candidates;
  for (int worker = 0; worker < std::ssize(seats); ++worker) {
    if (!may_run(task, seats[worker])) continue;
    if (candidates.empty() || seats[candidates.back().first].gpu != seats[worker].gpu)
      candidates.emplace_back(worker, 0);
    ++candidates.back().second;
  }
  return candidates;
}

int push_task(starpu_task* job) {
  const auto seats = Engine::running().seats();
  const auto candidates = candidates_for(task_of(job));
  const Seat* chosen = &seats[candidates.front().first];
  job->predicted = 0;
  if (candidates.size() > 1) {
    double earliest = INFINITY;
    for (const auto& [worker, count] : candidates) {
      const Seat& seat = seats[worker];
      const double length = expected_length(job, worker);
      const double end =
          queue_of(seat).backlog() / count + expected_transfer(job, seat.memory_node) + length;
      if (end < earliest) {
        earliest = end;
        chosen = &seat;
        job->predicted = length;
      }
    }
  }
  if (!inputs_have_arrived(job, chosen->memory_node))
    starpu_prefetch_task_input_on_node(job, chosen->memory_node);
  // First, because another thread may run and free the task as soon as it is queued.
  starpu_push_task_end(job);
  queue_of(*chosen).push(job);
  return 0;
}

const Seat& own_seat() { return Engine::running().seats()[starpu_worker_get_id()]; }

starpu_task* pop_task(unsigned) {
  const Seat& seat = own_seat();
  return queue_of(seat).pop([&](starpu_task* job) {
    return may_run(task_of(job), seat) && inputs_have_arrived(job, seat.memory_node);
  });
}

void task_ended(starpu_task* job, unsigned) { queue_of(own_seat()).finished(job); }

}  // namespace

starpu_sched_policy& own_policy() {
  static starpu_sched_policy policy = [] {
    starpu_sched_policy policy{};
    policy.policy_name = "tessera";
    policy.policy_description = "earliest finish, with one queue a device";
    policy.init_sched = policy.deinit_sched = [](unsigned) {};
    policy.push_task = push_task;
    policy.pop_task = pop_task;
    policy.post_exec_hook = task_ended;
    policy.prefetches = 1;
    policy.worker_type = STARPU_WORKER_LIST;
    return policy;
  }();
  return policy;
}

}  // namespace tessera::runtime
