#include "runtime/residency.hpp"

#include <utility>

#include "runtime/tile_handle.hpp"

namespace tessera::runtime {

bool Residency::admit(Slab& slab) {
  if (slab.holds_pivots) {
    slab.gpu_offset = 0;
  } else if (slab.gpu_offset) {
    by_recency_.splice(by_recency_.end(), by_recency_, slab.recency);
  } else if (const Index end = next_ + std::max(slab.gpu_size(), cell_); end <= capacity_) {
    slab.gpu_offset = std::exchange(next_, end);
    slab.recency = by_recency_.insert(by_recency_.end(), &slab);
  }
  return slab.gpu_offset.has_value();
}

void Residency::replace_least_recent(Slab& slab) {
  Slab& old = least_recent();
  for (Tile& tile : old.tiles) unregister(tile);
  by_recency_.pop_front();
  slab.gpu_offset = std::exchange(old.gpu_offset, std::nullopt);
  slab.recency = by_recency_.insert(by_recency_.end(), &slab);
}

}  // namespace tessera::runtime
