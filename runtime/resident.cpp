#include "runtime/resident.hpp"

#include "runtime/engine.hpp"
#include "runtime/graph.hpp"
#include "runtime/planner/planner.hpp"
#include "runtime/tile_handle.hpp"

namespace tessera::runtime {

namespace {

bool is_over(const std::shared_future<Report>& call) {
  return !call.valid() || call.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

Resident::Resident(Index rows, Index columns, Index element_size)
    : element_size_(element_size),
      memory_(rows * columns * element_size),
      home_(memory_.as<std::byte>(), rows * element_size, columns) {}

bool Resident::spread(Engine& engine, Index tile, Index gpus, Index memory_limit) {
  if (tile_ != tile) {
    withdraw(&engine);
    for (Index column = 0; column < home_.columns; column += tile) {
      const Bytes block = home_.column_range(column, std::min(tile, home_.columns - column));
      Slab& slab = slabs_.emplace_back(*this, block, element_size_, tile);
      slab.column = column / tile;
      slab.is_resident = true;
    }
    tile_ = tile;
    engine.lodge(*this);
  }
  const Index pitch = Slab::gpu_pitch(home_.rows);
  for (Index gpu = std::ssize(buffers_); gpu < gpus; ++gpu) {
    GpuBuffer buffer =
        engine.gpus()[gpu]->reserve(pitch * home_.columns, memory_limit, Loan::lasting);
    if (buffer.size < pitch * home_.columns) return false;
    for (Slab& slab : slabs_) slab.on_gpu[gpu] = buffer.data.get() + slab.column * tile * pitch;
    buffers_.push_back(std::move(buffer));
  }
  return true;
}

Report Resident::copy_home(Engine* engine) {
  if (engine == nullptr && tile_ > 0 && (home_is_stale_ || !is_over(last_write)))
    throw std::runtime_error(
        "Matrix: its tiles are out of reach after a fork, at exit and in a callback");
  if (last_write.valid()) last_write.wait();
  if (!home_is_stale_) return {};

  Graph graph(*engine, plan_for_copies(*engine), Options());
  graph.adopt(*this);
  for (Slab& slab : slabs_) graph.send_home(slab.tiles);
  Report report = graph.finish();
  home_is_stale_ = false;
  return report;
}

Report Resident::withdraw(Engine* engine, bool keep) {
  if (tile_ > 0 && Session::Callback::is_running())
    throw std::runtime_error("Matrix: cannot be changed in a callback while it has tiles");
  if (!keep && engine != nullptr) home_is_stale_ = false;
  Report report = copy_home(engine);
  if (engine == nullptr || tile_ == 0) return report;
  for (const auto& call : std::exchange(calls_, {})) call.wait();
  // A copy for a task that then ran elsewhere may still be under way.
  Roster::Shift(engine->roster(), is_on_gpus() ? plan_for_copies(*engine).crew : Crew{})
      .lending_core([this] {
        for (Slab& slab : slabs_)
          for (Tile& tile : slab.tiles) unregister(tile, false);
      });
  slabs_.clear();
  buffers_.clear();
  loss_ = nullptr;
  tile_ = 0;
  engine->dislodge(*this);
  return report;
}

void Resident::evacuate(Engine& engine) try { withdraw(&engine); } catch (const std::exception&) {
  spoil(std::current_exception());
  withdraw(&engine, false);
}

void Resident::catch_up() {
  constexpr std::size_t most_calls = 64;
  for (; !calls_.empty() && (calls_.size() >= most_calls || is_over(calls_.front()));
       calls_.pop_front())
    calls_.front().wait();
}

void Resident::expect(const std::shared_future<Report>& call,
                      std::shared_ptr<const std::atomic<bool>> failed, bool writes) {
  calls_.push_back(call);
  if (!writes) return;
  last_write = call;
  last_write_failed = std::move(failed);
  home_is_stale_ |= is_on_gpus();
}

void Resident::enter(Graph& graph) {
  const std::scoped_lock lock(graphs_lock_);
  graphs_.push_back(&graph);
  graph.fail_if(loss_);
}

void Resident::leave(const Graph& graph) {
  const std::scoped_lock lock(graphs_lock_);
  std::erase(graphs_, &graph);
}

void Resident::copied(const Copy& copy) {
  const std::scoped_lock lock(graphs_lock_);
  if (!graphs_.empty()) graphs_.front()->copied(copy);
  if (copy.error == nullptr || copy.route() != Route::download) return;
  loss_ = copy.error.load();
  for (Graph* graph : graphs_) graph->fail_if(loss_);
}

void Resident::spoil(std::exception_ptr cause) {
  if (cause == nullptr) return;  // The thread is being cancelled.
  std::promise<Report> failure;
  failure.set_exception(std::move(cause));
  last_write = failure.get_future();
  last_write_failed = std::make_shared<std::atomic<bool>>(true);
}

void Resident::throw_if_spoilt() const {
  if (last_write.valid()) last_write.get();
}

}  // namespace tessera::runtime
