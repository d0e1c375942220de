#pragma once

#include <list>

#include "runtime/planner/plan.hpp"
#include "runtime/slab.hpp"

namespace tessera::runtime {

/// Lays a call's slabs out in its GPU buffers, in the order of submission. When they do not all
/// fit, each takes a cell of one size, the same on every GPU, and a newcomer replaces the slab
/// unused for longest. Submission so runs ahead of the GPUs by as much as their memory holds.
class Residency {
 public:
  explicit Residency(const Plan& plan) : plan_(plan) {
    next_scratch_.fill(plan.gpu_pivot_bytes);
    next_.fill(plan.gpu_pivot_bytes + plan.emulation.gpu_bytes);
  }

  /// Gives the slab a place on a GPU, or on all for any_gpu. Returns false if there is no room.
  bool admit(Slab& slab, int gpu);
  /// Keeps a slab that has a cell from being the next to lose it.
  void touch(Slab& slab);

  [[nodiscard]] Slab& least_recent() const { return *by_recency_.front(); }

  /// Hands the cell of least_recent(), which must have no users, to a slab that was refused.
  void replace_least_recent(Slab& slab);

 private:
  bool place(Slab& slab, int gpu);

  const Plan& plan_;
  std::array<Index, most_gpus> next_scratch_{};
  std::array<Index, most_gpus> next_{};
  std::list<Slab*> by_recency_;
};

}  // namespace tessera::runtime
