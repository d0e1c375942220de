#pragma once

#include <array>
#include <list>
#include <optional>
#include <span>
#include <vector>

#include "runtime/arithmetic.hpp"
#include "runtime/gpu.hpp"

struct _starpu_data_state;  // NOLINT(bugprone-reserved-identifier): StarPU's name

namespace tessera::runtime {

struct Slab;

/// Whoever answers for a slab's copies.
class Keeper {
 public:
  virtual void copied(const Copy& copy) = 0;

 protected:
  ~Keeper() = default;
};

/// The unit that StarPU tracks and moves.
struct Tile {
  Slab* slab;
  Index first_row;  ///< Within the slab.
  Index rows;
  _starpu_data_state* handle = nullptr;  ///< Registered from first use until eviction.
};

/// Tiles of one block column that lie together on every device, as they do in the caller's memory.
/// Any run of them is therefore one matrix to a kernel.
struct Slab {
  Slab(Keeper& keeper, Bytes home, Index element_size, Index tile_rows)
      : keeper(&keeper), home(home), element_size(element_size) {
    const Index rows = home.rows / element_size;
    for (Index first = 0; first < rows; first += tile_rows)
      tiles.push_back({this, first, std::min(tile_rows, rows - first)});
  }
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;

  Keeper* keeper;
  Bytes home;
  Index element_size;
  std::vector<Tile> tiles;
  Index row = 0;  ///< Its first tile's place in the grid.
  Index column = 0;

  bool is_transposed = false;
  bool is_resident = false;  ///< Such a slab outlives the graph, and has its own GPU memory.
  bool is_workspace = false;
  bool is_scratch = false;  ///< Such a workspace stays on one GPU, and is never evicted.
  bool copied_directly = false;
  bool holds_pivots = false;                   ///< Such a slab is tiny, and never evicted.
  std::array<std::byte*, most_gpus> on_gpu{};  ///< Null where it has no place.
  std::optional<std::list<Slab*>::iterator> recency{};
  Index users = 0;  ///< Unfinished tasks and copies home, unless it is resident.

  [[nodiscard]] Index gpu_size() const { return gpu_pitch(home.rows) * home.columns; }

  /// Columns start on aligned addresses, but not a large power of two apart: a row's elements
  /// would then compete for the same memory channel.
  static constexpr Index gpu_pitch(Index column_bytes) {
    constexpr Index alignment = 256;
    const Index pitch = round_up(column_bytes, alignment);
    return pitch % (64 * KiB) == 0 ? pitch + alignment : pitch;
  }
};

/// Neighbouring tiles of a slab, as one operand of a task.
struct Run {
  std::span<Tile> tiles;
  Access access;

  [[nodiscard]] Slab& slab() const { return *tiles.front().slab; }
  [[nodiscard]] Index rows() const {
    return tiles.back().first_row + tiles.back().rows - tiles.front().first_row;
  }
  [[nodiscard]] Index columns() const { return slab().home.columns; }
};

}  // namespace tessera::runtime
