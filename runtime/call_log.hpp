#pragma once

#include <tessera/report.hpp>
#include <vector>

#include "runtime/planner/plan.hpp"
#include "runtime/spin.hpp"
#include "runtime/trace.hpp"

namespace tessera::runtime {

/// Counts what each device does for one call, and keeps its timeline on request.
class CallLog {
 public:
  CallLog(const Plan& plan, bool timed);

  void ran(const Task& task, double device_seconds);
  void copied(const Copy& copy);

  [[nodiscard]] double flops_done() const { return flops_done_; }
  [[nodiscard]] Index tasks_done() const { return tasks_done_; }

  /// These two are for when the call is over.
  [[nodiscard]] const Report& report() const { return report_; }
  [[nodiscard]] const std::vector<Span>& timeline() const { return timeline_; }

 private:
  DeviceUse& use_of(int gpu);
  void note(std::string lane, std::string name, double started);

  bool timed_;
  double origin_ = now();
  SpinLock lock_;
  Report report_;
  std::vector<Span> timeline_;
  std::atomic<double> flops_done_ = 0;
  std::atomic<Index> tasks_done_ = 0;
};

}  // namespace tessera::runtime
