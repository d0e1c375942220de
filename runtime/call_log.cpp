#include "runtime/call_log.hpp"

#include "runtime/engine.hpp"
#include "runtime/task.hpp"

namespace tessera::runtime {
namespace {

std::string device_name(int gpu) {
  return gpu == Seat::host ? "host" : "GPU " + std::to_string(gpu);
}

}  // namespace

CallLog::CallLog(Index tile, Index gpus, bool timed) : timed_(timed) {
  report_.tile = tile;
  report_.gpus.resize(gpus);
}

void CallLog::ran(const Task& task) {
  const Seat& seat = Engine::running().seats()[task.worker];
  const std::scoped_lock lock(lock_);
  ++use_of(seat.gpu).tasks;
  flops_done_ = flops_done_ + task.info.flops();
  if (timed_)
    note(
        device_name(seat.gpu) + (seat.on_gpu() ? " stream " : " core ") + std::to_string(seat.rank),
        task.info.precision.letter + std::string(task.info.name), task.started);
}

void CallLog::copied(Index bytes, int from_gpu, int to_gpu, Clock::time_point started) {
  const std::scoped_lock lock(lock_);
  use_of(to_gpu).bytes_received += bytes;
  if (timed_) note(device_name(from_gpu) + " to " + device_name(to_gpu), "copy", started);
}

DeviceUse& CallLog::use_of(int gpu) { return gpu == Seat::host ? report_.cpu : report_.gpus[gpu]; }

void CallLog::note(std::string lane, std::string name, Clock::time_point started) {
  timeline_.push_back(
      {std::move(lane), std::move(name), started - origin_, Clock::now() - origin_});
}

}  // namespace tessera::runtime
