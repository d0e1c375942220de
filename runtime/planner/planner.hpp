/// Chooses, for each call, the devices and the grain. StarPU then places the tasks.
#pragma once

#include <tessera/problem.hpp>

#include "runtime/planner/placement.hpp"
#include "runtime/planner/plan.hpp"

namespace tessera::runtime {

class Engine;

/// In bytes. CUDA limits the pitch of a copy, and our kernels count rows in 32 bits.
constexpr Index tallest_slab = GiB;

/// As choose_placement, but GPUs that are weak at doubles may win by emulation.
Choice choose_devices(const Problem& problem, const Options& options, Latitude latitude,
                      const Engine& engine);

/// The plan falls back on the cores if the GPUs have too little memory for `placement`.
Plan make_plan(const Problem& problem, Placement placement, const Options& options,
               const Engine& engine);

/// What a call needs that is not one Problem on host memory. Its tiles are square and given.
struct Demand {
  Placement placement;
  Index tile;
  double flops = 0;
  bool has_residents = false;
  bool is_batch = false;
  bool sends_messages = false;
  std::optional<Problem> problem{};  ///< If it is one, on residents.

  Index tiles = 0;
  Index gpu_bytes = 0;
  Index largest_slab = 0;

  /// Counts a matrix whose slabs are whole block columns, or else single tiles.
  void add(const AnyMatrix& matrix, bool in_columns);
};

Plan make_plan(const Demand& demand, const Options& options, const Engine& engine);

/// For a graph that only brings tiles home.
Plan plan_for_copies(const Engine& engine);

Index gpu_memory_limit(const Options& options);

}  // namespace tessera::runtime
