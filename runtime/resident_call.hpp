#pragma once

#include "runtime/dispatch.hpp"
#include "runtime/resident.hpp"
#include "runtime/session.hpp"

namespace tessera::runtime {

struct Demand;

inline bool is_resident(const AnyMatrix& operand) {
  return operand.bytes.resident != nullptr && !operand.bytes.empty();
}

/// A call's hold on those of its operands that are resident.
class ResidentCall {
 public:
  /// The session, if there is one, must come first: a restart takes the same locks.
  explicit ResidentCall(const Call& call);

  [[nodiscard]] bool empty() const { return residents_.empty(); }
  [[nodiscard]] bool is_on_gpus() const;

  /// Submits the call on their tiles. Returns nothing, and keeps the session, if they or the
  /// problem's workspace do not fit on the GPUs. A user's kernel has no problem.
  std::optional<Future> submit(Session& session, Placement placement,
                               std::optional<Problem> problem, const Options& options);

  /// Makes them plain host matrices, for a call that waits for its result.
  /// Inputs keep their tiles, unless the call `needs_room`. The hold ends.
  void withdraw(Engine* engine, bool needs_room);
  void spoil_outputs(const std::exception_ptr& cause) const;

 private:
  [[nodiscard]] Index choose_tile(const Options& options, Placement placement) const;
  bool find_room(Engine& engine, const Demand& demand, const Options& options);

  const Call& call_;
  std::vector<Resident*> residents_;
  std::vector<std::unique_lock<std::mutex>> locks_;
};

}  // namespace tessera::runtime
