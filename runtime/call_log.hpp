#pragma once

#include <tessera/report.hpp>
#include <vector>

#include "runtime/spin.hpp"
#include "runtime/trace.hpp"

namespace tessera::runtime {

class Task;

/// Counts what each device does for one call, and times it on request.
class CallLog {
 public:
  CallLog(Index tile, Index gpus, bool timed);

  void ran(const Task& task);
  void copied(Index bytes, int from_gpu, int to_gpu, Clock::time_point started);

  [[nodiscard]] double flops_done() const { return flops_done_; }

  /// These two are for when the call is over.
  [[nodiscard]] const Report& report() const { return report_; }
  [[nodiscard]] const std::vector<Span>& timeline() const { return timeline_; }

 private:
  DeviceUse& use_of(int gpu);
  void note(std::string lane, std::string name, Clock::time_point started);

  bool timed_;
  Clock::time_point origin_ = Clock::now();
  SpinLock lock_;
  Report report_;
  std::vector<Span> timeline_;
  std::atomic<double> flops_done_ = 0;
};

}  // namespace tessera::runtime
