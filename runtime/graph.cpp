#include "runtime/graph.hpp"

#include <algorithm>

#include "runtime/codelet.hpp"
#include "runtime/engine.hpp"
#include "runtime/tile_handle.hpp"

namespace tessera::runtime {
namespace {

using namespace std::chrono_literals;

/// Bounds the memory that submitted tasks take, to some tens of megabytes.
constexpr Index most_tiles_in_use = 200'000;
constexpr auto progress_interval = 100ms;
/// Being woken would add noticeably to a call shorter than this.
constexpr auto longest_spin = 3ms;

}  // namespace

Graph::Graph(Engine& engine, Plan plan, const Options& options)
    : options_(options),
      trace_("trace", options.trace),
      graphviz_("graph", options.graph),
      engine_(engine),
      plan_(std::move(plan)),
      shift_(engine.roster(), plan_.crew),
      log_(plan_, trace_.is_open()),
      residency_(plan_),
      next_progress_(Clock::now() + progress_interval) {
  if (trace_.is_open() || graphviz_.is_open()) outline_.emplace(plan_, engine.models());
}

Graph::~Graph() {
  // After an exception, the tasks still to come need not run.
  failed_ = true;
  close();
}

Slab& Graph::add_slab(Bytes home, Index element_size, Index tile_rows) {
  return slabs_.emplace_back(*this, home, element_size, tile_rows);
}

Slab& Graph::add_scratch(emulation::Scratch size, Index element_size, const Slab& neighbour) {
  const auto [rows, columns] = size;
  std::byte* home = plan_.gpus() > 0 ? nullptr : add_workspace(rows * columns).as<std::byte>();
  Slab& slab = add_slab({home, rows, columns}, element_size, rows / element_size);
  slab.row = neighbour.row;
  slab.column = neighbour.column;
  slab.is_workspace = slab.is_scratch = true;
  return slab;
}

void Graph::adopt(Resident& resident) {
  residents_.push_back(&resident);
  if (resident.last_write_failed) earlier_dooms_.push_back(resident.last_write_failed);
  resident.enter(*this);
}

void Graph::begin_item(Index* info) {
  verdict_ = info != nullptr ? info : &info_;
  only_if_regular_ = false;
  prefers_cores_ = false;
  ++item_;
}

int Graph::owner_of(const Slab& slab) const {
  const auto [i, j] =
      slab.is_transposed ? std::pair(slab.column, slab.row) : std::pair(slab.row, slab.column);
  return plan_.owner(i, j + item_);
}

bool Graph::copies_directly(Bytes host) const {
  return plan_.crew.gpus && engine_.gpus().front()->copies_directly(host);
}

void Graph::submit(std::unique_ptr<Task> task) {
  throw_if_failed();
  task->gpu = owner_of(task->output().slab());
  task->may_use_gpus = plan_.opens_gpus_to(task->info.role) && !prefers_cores_;
  task->verdict = verdict_;
  task->only_if_regular = only_if_regular_;
  // A batch has no critical path, and comes in the order in which it should run.
  if (plan_.is_batch) task->info.priority = {};
  make_room_for(*task);
  if (outline_) outline_->add(*task);
  retain(task->operands);
  task->sequence = submitted_++;
  submit_to_starpu(std::move(task));
}

void Graph::make_room_for(const Task& task) {
  if (!task.may_use_gpus) return;
  // First, so that no operand makes way for another.
  for (const Run& run : task.operands) residency_.touch(run.slab());
  for (const Run& run : task.operands) {
    if (!residency_.admit(run.slab(), task.gpu)) {
      wait_for(residency_.least_recent());
      residency_.replace_least_recent(run.slab());
    }
    if (plan_.has_owners() && plan_.opens_gpus_to(Role::panel) && run.access != Access::write)
      upload_early(run);
  }
}

/// Uploads need not wait for the scheduler. Each goes to the slab's owner, which shares them out
/// evenly.
void Graph::upload_early(const Run& run) {
  Slab& slab = run.slab();
  const int owner = owner_of(slab);
  for (Tile& tile : run.tiles)
    if (tile.handle == nullptr && residency_.admit(slab, owner))
      starpu_data_prefetch_on_node_prio(handle_of(tile), engine_.memory_node(owner), 1,
                                        --upload_priority_);
}

void Graph::finished(std::span<Tile> tiles) {
  if (!tiles.empty() && !tiles.front().slab->is_resident) send_home(tiles);
}

void Graph::send_home(std::span<Tile> tiles) {
  if (!plan_.crew.gpus) return;
  struct Trip {
    Graph* graph;
    Run run;
  };
  const auto arrived = [](void* argument) {
    const std::unique_ptr<Trip> trip(static_cast<Trip*>(argument));
    starpu_data_release_on_node(trip->run.tiles.front().handle, STARPU_MAIN_RAM);
    trip->graph->release({&trip->run, 1});
  };
  for (Tile& tile : tiles) {
    if (tile.handle == nullptr) continue;
    const Run run{{&tile, 1}, Access::read};
    retain({&run, 1});
    starpu_data_acquire_on_node_cb(tile.handle, STARPU_MAIN_RAM, STARPU_R, arrived,
                                   new Trip{this, run});
  }
}

std::pair<void (*)(void*), void*> Graph::lend(Tile& tile) {
  const Run run{{&tile, 1}, Access::read};
  retain({&run, 1});
  const auto end_loan = [](void* argument) {
    const Run run{{static_cast<Tile*>(argument), 1}, Access::read};
    static_cast<Graph*>(run.slab().keeper)->release({&run, 1});
  };
  return {end_loan, &tile};
}

void Graph::wait_for_home(Tile& tile) {
  struct Wait {
    std::pair<void (*)(void*), void*> end_loan;
    std::atomic<bool> is_over = false;
  } wait{lend(tile)};
  const auto arrived = [](void* argument) {
    const auto [end_loan, tile] = static_cast<Wait*>(argument)->end_loan;
    starpu_data_release_on_node(static_cast<Tile*>(tile)->handle, STARPU_MAIN_RAM);
    static_cast<Wait*>(argument)->is_over = true;
    end_loan(tile);
  };
  starpu_data_acquire_on_node_cb(handle_of(tile), STARPU_MAIN_RAM, STARPU_R, arrived, &wait);
  wait_until([&] { return wait.is_over.load(); });
}

void Graph::copied(const Copy& copy) {
  fail_if(copy.error);
  log_.copied(copy);
}

void Graph::fail_if(const char* cuda_error) {
  if (cuda_error != nullptr)
    fail(std::make_exception_ptr(std::runtime_error(std::string("CUDA: ") + cuda_error)));
}

void Graph::retain(std::span<const Run> runs) {
  std::unique_lock lock(mutex_);
  if (tiles_in_use_ > most_tiles_in_use) {
    lock.unlock();
    wait_until([this] { return tiles_in_use_ < most_tiles_in_use * 3 / 4; });
    lock.lock();
  }
  for (const Run& run : runs) {
    if (!run.slab().is_resident) ++run.slab().users;
    tiles_in_use_ += std::ssize(run.tiles);
  }
}

void Graph::release(std::span<const Run> runs) {
  const std::scoped_lock lock(mutex_);
  for (const Run& run : runs) {
    if (!run.slab().is_resident) --run.slab().users;
    tiles_in_use_ -= std::ssize(run.tiles);
  }
  if (awaited_ != nullptr && (*awaited_)()) {
    awaited_ = nullptr;
    wait_is_over_ = true;
    satisfied_.notify_one();
  }
}

void Graph::wait_until(const std::function<bool()>& condition) {
  std::unique_lock lock(mutex_);
  if (condition()) return;
  awaited_ = &condition;
  wait_is_over_ = false;
  if (plan_.spare_core || simulated) {
    lock.unlock();
    const auto deadline = simulated ? Clock::time_point::max() : Clock::now() + longest_spin;
    spin_until([&] { return wait_is_over_ || Clock::now() > deadline; });
    lock.lock();
  }
  shift_.lending_core([&] {
    while (!satisfied_.wait_until(lock, next_progress_, [this] { return wait_is_over_.load(); })) {
      lock.unlock();
      show_progress();
      lock.lock();
    }
  });
}

void Graph::show_progress() {
  if (Clock::now() < next_progress_) return;
  next_progress_ = Clock::now() + progress_interval;
  try {
    const Session::Callback inside;
    // A user's kernel has no flops.
    const double done = plan_.flops > 0 ? log_.flops_done() / plan_.flops
                                        : log_.tasks_done() / std::max<double>(submitted_, 1);
    if (options_.progress && !failed_) options_.progress(std::min(done, 1.0));
  } catch (...) {
    fail(std::current_exception());
  }
}

void Graph::wait_for(const Slab& slab) {
  wait_until([&] { return slab.users == 0; });
  throw_if_failed();
}

void Graph::fail(std::exception_ptr error) {
  const std::scoped_lock lock(mutex_);
  if (!error_) error_ = std::move(error);
  failed_ = true;
  *doomed_ = true;
}

bool Graph::is_doomed() {
  for (const auto& earlier : earlier_dooms_)
    if (*earlier) *doomed_ = true;
  return failed_ || *doomed_;
}

void Graph::throw_if_failed() {
  if (!failed_) return;
  const std::scoped_lock lock(mutex_);
  std::rethrow_exception(error_);
}

void Graph::close() {
  // With a core to itself, the caller does most of this while the last tasks run.
  if (!plan_.spare_core || !residents_.empty()) wait_until([this] { return tiles_in_use_ == 0; });
  for (Slab& slab : slabs_) {
    wait_until([&] { return slab.users == 0; });
    for (Tile& tile : slab.tiles) unregister(tile, !slab.is_workspace);
  }
  slabs_.clear();
  for (Resident* resident : std::exchange(residents_, {})) resident->leave(*this);
}

Report Graph::finish() {
  close();
  throw_if_failed();
  Report report = log_.report();
  report.info = info_;
  report.seconds = now() - started_;
  if (outline_) report.lower_bound_seconds = outline_->lower_bound();
  trace_.fill([this](std::ostream& out) { write_trace(log_.timeline(), out); });
  graphviz_.fill([this](std::ostream& out) { outline_->write_graphviz(out); });
  return report;
}

}  // namespace tessera::runtime
