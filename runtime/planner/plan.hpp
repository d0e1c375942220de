#pragma once

#include <tessera/options.hpp>

#include "runtime/emulation.hpp"
#include "runtime/roster.hpp"
#include "runtime/task.hpp"

namespace tessera::runtime {

/// The devices and the grain of one call.
struct Plan {
  Placement placement = Placement::cpu;  ///< Never automatic.
  Crew crew;
  bool spare_core = false;  ///< Whether the caller can wait awake at no one's cost.
  double flops = 0;
  bool has_residents = false;
  bool is_batch = false;
  bool is_spread = false;  ///< Over ranks.
  /// Where nothing moves and tasks take whole columns, one handle can stand for a slab.
  bool tracks_slabs = false;

  /// Tile edges along the problem's m, n and k.
  Index tile_m = 0;
  Index tile_n = 0;
  Index tile_k = 0;
  /// gemm works first on a corner of c, then on blocks of it; these are their edges in tiles.
  Index corner = 1;
  Index block = 1;
  /// LU and its solves work on this many block columns at a time.
  Index band = 0;
  tessera::emulation::Layout emulation;

  /// The GPUs form a grid, over which a matrix's slabs are dealt out in turn.
  Index gpu_rows = 1;
  Index gpu_columns = 0;
  bool has_one_stream = false;
  std::vector<GpuBuffer> gpu_buffers;
  Index gpu_capacity = 0;     ///< The smallest buffer's size.
  Index gpu_pivot_bytes = 0;  ///< The part of it that is kept for pivots.
  Index gpu_cell = 0;         ///< The room for each other slab; zero if all fit at once.

  [[nodiscard]] Index gpus() const { return gpu_rows * gpu_columns; }
  [[nodiscard]] bool has_owners() const { return gpus() > 0 && placement != Placement::hybrid; }
  /// The GPU whose tasks write a slab, which keeps data where it is; or any_gpu.
  [[nodiscard]] int owner(Index i, Index j) const {
    if (!has_owners()) return any_gpu;
    return static_cast<int>(i % gpu_rows + j % gpu_columns * gpu_rows);
  }

  [[nodiscard]] bool opens_gpus_to(Role role) const {
    if (placement == Placement::gemm) return role <= Role::custom;
    if (placement == Placement::update) return role != Role::panel;
    return gpus() > 0;
  }
  [[nodiscard]] bool opens_cpus_to(Role role) const {
    return placement == Placement::hybrid || !opens_gpus_to(role);
  }
  [[nodiscard]] bool keeps_together(Role one, Role other) const {
    return opens_gpus_to(one) == opens_gpus_to(other);
  }
  [[nodiscard]] bool emulates() const { return emulation.stretch > 0; }
  [[nodiscard]] bool streams() const { return gpu_cell > 0; }
};

}  // namespace tessera::runtime
