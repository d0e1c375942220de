#pragma once

#include <list>

#include "runtime/planner.hpp"
#include "runtime/slab.hpp"

namespace tessera::runtime {

/// Lays a call's slabs out in its GPU buffers, in the order of submission. When they do not all
/// fit, each takes a cell of one size, and a newcomer replaces the slab unused for longest.
/// Submission so runs ahead of the GPUs by as much as their memory holds.
class Residency {
 public:
  explicit Residency(const Plan& plan)
      : capacity_(plan.gpu_capacity), cell_(plan.gpu_cell), next_(plan.gpu_pivot_bytes) {}

  /// Gives the slab a place if it has none. Returns false if there is no room.
  bool admit(Slab& slab);

  [[nodiscard]] Slab& least_recent() const { return *by_recency_.front(); }

  /// Hands the cell of least_recent(), which must have no users, to a slab that was refused.
  void replace_least_recent(Slab& slab);

 private:
  Index capacity_;
  Index cell_;
  Index next_;
  std::list<Slab*> by_recency_;
};

}  // namespace tessera::runtime
