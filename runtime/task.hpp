#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "runtime/devices.hpp"
#include "runtime/models/device_model.hpp"
#include "runtime/slab.hpp"
#include "runtime/spin.hpp"

namespace tessera {

/// The rungs of the placement ladder: each placement puts the roles up to its own on the GPUs.
/// A user's kernel counts as a product. Only a panel may give the call an `info`.
enum class Role { product, custom, update, panel };

struct Priority {
  int rank = 0;           ///< Higher goes first; equals go in the order of submission.
  bool critical = false;  ///< Other devices would idle until it is done.
};

/// How a product is computed: with no thought of emulation, by it, or after its guard has objected.
enum class Path { native, emulated, rejected };

struct TaskInfo {
  const char* name;
  Precision precision;
  Role role;
  double fmas;
  Priority priority;
  /// For the models, where the output and `fmas` do not tell it.
  std::optional<runtime::Dimensions> size{};
  Path path = Path::native;
  /// Takes the task's `info`, in place of the call.
  std::shared_ptr<Index> finding{};
  /// Asked when its operands are ready. It may depend on the findings of tasks that wrote them.
  std::function<bool()> only_if{};

  [[nodiscard]] double flops() const { return fmas * precision.flops_per_fma; }
};

namespace runtime {

class Graph;

constexpr Index most_operands = 16;

/// One tile operation, bound to its operands.
class Task {
 public:
  Task(Graph& graph, TaskInfo info, std::vector<Run> operands)
      : info(std::move(info)), operands(std::move(operands)), work(describe()), graph_(graph) {}
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  virtual void run(cpu::Cores cores, std::span<const Bytes> views) const = 0;
  virtual void run(gpu::Stream& stream, std::span<const Bytes> views) const = 0;

  [[nodiscard]] Graph& graph() const { return graph_; }
  [[nodiscard]] bool is_needed() const { return !info.only_if || info.only_if(); }
  /// The first operand that it writes, which decides where it runs.
  [[nodiscard]] const Run& output() const {
    return *std::find_if(operands.begin(), operands.end() - 1,
                         [](const Run& run) { return run.access != Access::read; });
  }

  TaskInfo info;
  const std::vector<Run> operands;
  const Work work;

  // Set at submission.
  Index sequence = 0;
  int gpu = any_gpu;
  Index* verdict = nullptr;  ///< The `info` of its call or its batch's item. Atomic.
  bool only_if_regular = false;
  bool may_use_gpus = false;

  int worker = 0;
  bool skipped = false;
  Index breakdown = 0;  ///< The `info` that it has found.
  double started = 0;
  double started_on_device = 0;  ///< By a clock that counts only this task's use of its device.

 private:
  [[nodiscard]] Work describe() const {
    const double rows = output().rows();
    const double columns = output().columns();
    return {
        info.precision.letter + std::string(info.name),
        info.precision,
        info.size.value_or(Dimensions{rows, columns, std::max(info.fmas / (rows * columns), 1.0)}),
        info.role == Role::panel,
        info.role == Role::custom,
        info.path == Path::emulated && info.fmas > 0};
  }

  Graph& graph_;
};

}  // namespace runtime
}  // namespace tessera
