/// Chooses, for each call, the devices and the grain. StarPU then places the tasks.
#pragma once

#include <tessera/options.hpp>

#include "runtime/roster.hpp"
#include "runtime/task.hpp"

namespace tessera::runtime {

class Engine;

enum class Routine { gemm, gesv, getrs };

/// For gemm, c is m x n and k is the inner size. Otherwise a is m x n, with k right-hand sides;
/// getrf is gesv with none.
struct Problem {
  Routine routine;
  Precision precision;
  Index m;
  Index n;
  Index k;

  [[nodiscard]] bool factors() const { return routine == Routine::gesv; }
  [[nodiscard]] double fmas() const;
  [[nodiscard]] double elements_read() const;
  [[nodiscard]] double elements_written() const;
};

/// The widest panel that the GPU kernels take.
constexpr Index widest_lu_tile = 2048;
constexpr double bus_bytes_per_second = 50e9;

struct Plan {
  Placement placement = Placement::cpu;  ///< Never automatic.
  Crew crew;
  bool spare_core = false;  ///< Whether the caller can wait awake at no one's cost.
  double flops = 0;

  /// Tile edges along the problem's m, n and k.
  Index tile_m = 0;
  Index tile_n = 0;
  Index tile_k = 0;
  /// gemm works first on a corner of c, then on blocks of it; these are their edges in tiles.
  Index corner = 1;
  Index block = 1;
  /// LU and its solves work on this many block columns at a time.
  Index band = 0;

  std::vector<GpuBuffer> gpu_buffers;
  Index gpu_capacity = 0;     ///< The smallest buffer's size.
  Index gpu_pivot_bytes = 0;  ///< The part of it that is kept for pivots.
  Index gpu_cell = 0;         ///< The room for each other slab; zero if all fit at once.

  [[nodiscard]] bool opens_gpus_to(Role role) const;
  [[nodiscard]] bool opens_cpus_to(Role role) const {
    return placement == Placement::hybrid || !opens_gpus_to(role);
  }
  [[nodiscard]] bool keeps_together(Role one, Role other) const {
    return opens_gpus_to(one) == opens_gpus_to(other);
  }
  [[nodiscard]] bool streams() const { return gpu_cell > 0; }
  [[nodiscard]] bool has_one_device() const {
    return placement == Placement::gpu && gpu_buffers.size() == 1;
  }
};

/// Whether the caller should run the kernel itself, with no graph and no runtime.
bool runs_directly(const Problem& problem, const Options& options);

Plan make_plan(const Problem& problem, const Options& options, const Engine& engine);

/// The estimated rate of products on one GPU, or on one core of Seat::host.
double device_flops(const Engine& engine, int gpu, Precision precision);

}  // namespace tessera::runtime
