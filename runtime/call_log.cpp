#include "runtime/call_log.hpp"

#include "runtime/engine.hpp"

namespace tessera::runtime {
namespace {

std::string device_name(int gpu) {
  return gpu == Seat::host ? "host" : "GPU " + std::to_string(gpu);
}

}  // namespace

CallLog::CallLog(const Plan& plan, bool timed) : timed_(timed) {
  report_.placement = plan.placement;
  report_.tile = plan.tile_m;
  report_.gpus.resize(plan.gpus());
}

void CallLog::ran(const Task& task, double device_seconds) {
  const Seat& seat = Engine::running().seats()[task.worker];
  const DeviceUse use{1, task.info.flops(), device_seconds};
  const std::scoped_lock lock(lock_);
  use_of(seat.gpu) += use;
  CodeletUse& codelet = report_.codelets[task.work.name];
  (seat.on_gpu() ? codelet.gpu : codelet.cpu) += use;
  if (task.info.path == Path::emulated) report_.emulated_flops += use.flops;
  if (task.info.path == Path::rejected) report_.rejected_flops += use.flops;
  flops_done_ = flops_done_ + use.flops;
  ++tasks_done_;
  if (timed_)
    note(
        device_name(seat.gpu) + (seat.on_gpu() ? " stream " : " core ") + std::to_string(seat.rank),
        task.work.name, task.started);
}

void CallLog::copied(const Copy& copy) {
  const Index bytes = copy.from.rows * copy.from.columns;
  const std::scoped_lock lock(lock_);
  // A resident's copy may serve a later call.
  report_.gpus.resize(std::max<Index>(std::ssize(report_.gpus), copy.to_gpu + 1));
  use_of(copy.to_gpu).bytes_received += bytes;
  if (copy.route() == Route::between_gpus) report_.bytes_between_gpus += bytes;
  if (timed_)
    note(device_name(copy.from_gpu) + " to " + device_name(copy.to_gpu), "copy", copy.started);
}

DeviceUse& CallLog::use_of(int gpu) { return gpu == Seat::host ? report_.cpu : report_.gpus[gpu]; }

void CallLog::note(std::string lane, std::string name, double started) {
  timeline_.push_back({std::move(lane), std::move(name), started - origin_, now() - origin_});
}

}  // namespace tessera::runtime
