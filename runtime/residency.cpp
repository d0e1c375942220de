#include "runtime/residency.hpp"

#include <utility>

#include "runtime/tile_handle.hpp"

namespace tessera::runtime {

bool Residency::admit(Slab& slab, int gpu) {
  if (slab.is_resident) return true;
  if (gpu != any_gpu && (!plan_.streams() || slab.is_scratch)) return place(slab, gpu);
  for (int each = 0; each < plan_.gpus(); ++each)
    if (!place(slab, each)) return false;
  if (plan_.streams() && !slab.holds_pivots && !slab.recency)
    slab.recency = by_recency_.insert(by_recency_.end(), &slab);
  return true;
}

bool Residency::place(Slab& slab, int gpu) {
  if (slab.on_gpu[gpu] != nullptr) return true;
  Index offset = 0;
  if (slab.is_scratch) {
    offset = std::exchange(next_scratch_[gpu], next_scratch_[gpu] + slab.gpu_size());
  } else if (!slab.holds_pivots) {
    const Index end = next_[gpu] + std::max(slab.gpu_size(), plan_.gpu_cell);
    if (end > plan_.gpu_capacity) return false;
    offset = std::exchange(next_[gpu], end);
  }
  slab.on_gpu[gpu] = plan_.gpu_buffers[gpu].data.get() + offset;
  return true;
}

void Residency::touch(Slab& slab) {
  if (slab.recency) by_recency_.splice(by_recency_.end(), by_recency_, *slab.recency);
}

void Residency::replace_least_recent(Slab& slab) {
  Slab& old = least_recent();
  for (Tile& tile : old.tiles) unregister(tile, true);
  by_recency_.pop_front();
  old.recency.reset();
  slab.on_gpu = std::exchange(old.on_gpu, {});
  slab.recency = by_recency_.insert(by_recency_.end(), &slab);
}

}  // namespace tessera::runtime
