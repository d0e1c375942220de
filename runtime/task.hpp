#pragma once

#include <string>
#include <vector>

#include "runtime/precision.hpp"
#include "runtime/slab.hpp"
#include "runtime/spin.hpp"

namespace tessera {

namespace cpu {
/// What a kernel runs on when it runs on the host.
struct Cores {
  Index count = 1;        ///< The most that it may spread over.
  bool critical = false;  ///< Whether other tasks should make way for it.
};
}  // namespace cpu

/// The rungs of the placement ladder: each placement puts the roles up to its own on the GPUs.
enum class Role { product, update, panel };

struct Priority {
  int rank = 0;           ///< Higher goes first; equals go in the order of submission.
  bool critical = false;  ///< Other devices would idle until it is done.
};

struct TaskInfo {
  const char* name;
  Precision precision;
  Role role;
  double fmas;
  Priority priority;

  [[nodiscard]] double flops() const { return fmas * precision.flops_per_fma; }
};

namespace runtime {

/// One tile operation, bound to its operands.
class Task {
 public:
  Task(const TaskInfo& info, std::vector<Run> operands)
      : info(info), operands(std::move(operands)) {}
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  virtual void run(cpu::Cores cores, std::span<const Bytes> views) const = 0;
  virtual void run(gpu::Stream& stream, std::span<const Bytes> views) const = 0;

  [[nodiscard]] Graph& graph() const { return *operands.front().slab().graph; }

  const TaskInfo info;
  const std::vector<Run> operands;
  Index sequence = 0;
  int worker = 0;
  Clock::time_point started;
};

}  // namespace runtime
}  // namespace tessera
