#include "runtime/spread/sheet.hpp"

namespace tessera::runtime {
namespace {

constexpr Index lane_of_pieces = -1;

}  // namespace

Sheet::Sheet(Cluster& cluster, BlockCyclic<std::byte> layout, Index element_size)
    : cluster(cluster),
      rows(layout.rows),
      columns(layout.columns),
      element_size(element_size),
      versions_(columns.blocks()) {
  const Bytes local(layout.data, rows.count(cluster.place().row()) * element_size,
                    columns.count(cluster.place().column()), layout.ld * element_size);
  for (Index first = 0; first < local.columns && !local.empty(); first += columns.block)
    own_columns_.push_back(
        &cluster.add({local.column_range(first, std::min(columns.block, local.columns - first)),
                      element_size, rows.block, first / columns.block}));
}

Piece Sheet::piece(const Stretch& stretch, int row) const {
  const int rank = cluster.place().rank_at(row, stretch.column);
  const Cyclic tiles{rows.blocks(), 1, rows.parts};
  const bool is_mine = rank == cluster.place().rank && !own_columns_.empty();
  return {rank, is_mine ? own_columns_[stretch.column / columns.parts] : nullptr,
          tiles.local(stretch.first, row), tiles.local(stretch.end, row)};
}

Piece Sheet::bring_piece(const Stretch& stretch, int rank) {
  return bring(stretch, rank / columns.parts, rank, lane_of_pieces);
}

Piece Sheet::bring_tile(const Stretch& tile, int rank, Index lane) {
  return bring(tile, static_cast<int>(tile.first % rows.parts), rank, lane);
}

Piece Sheet::bring(const Stretch& stretch, int row, int rank, Index lane_number) {
  const Piece home = piece(stretch, row);
  if (home.rank == rank || home.empty()) return {rank, home.buffer, home.first, home.end};

  const bool is_piece = lane_number == lane_of_pieces;
  const Index height = is_piece ? rows.count(row) : rows.length_of_block(stretch.first);
  const auto lane_of = [&](int holder) -> Lane& {
    return lanes_[{holder, lane_number, height, columns.length_of_block(stretch.column)}];
  };
  const auto copy_in = [&](int holder, Index slot) {
    const Piece whole =
        workspace(holder, Use::copy, 2 * lane_number + slot, stretch.column, height, rows.block);
    return is_piece ? whole.tiles(home.first, home.end) : whole;
  };
  const Held wanted{stretch.column, versions_[stretch.column], row, home.first, home.end};
  const auto copy_at = [&](int holder) -> std::optional<Piece> {
    for (Index slot = 0; const Held& held : lane_of(holder).held) {
      if (held.column == wanted.column && held.version == wanted.version && held.row == row &&
          held.first <= wanted.first && wanted.end <= held.end)
        return copy_in(holder, slot);
      ++slot;
    }
    return {};
  };
  if (const auto copy = copy_at(rank)) return *copy;

  // Ranks pass a piece along their row, or its owner would have to send it to each in turn.
  const int neighbour = cluster.place().rank_at(rank / columns.parts, rank + columns.parts - 1);
  const Piece source = is_piece ? copy_at(neighbour).value_or(home) : home;
  Lane& lane = lane_of(rank);
  lane.held[lane.latest ^= 1] = wanted;
  const Piece copy = copy_in(rank, lane.latest);
  cluster.transfer(source, copy);
  return copy;
}

Piece Sheet::workspace(int rank, Use use, Index number, Index column, Index height,
                       Index tile_rows) {
  Piece piece{rank, nullptr, 0, ceil_div(height, tile_rows)};
  if (rank != cluster.place().rank) return piece;
  const Index width = columns.length_of_block(column);
  Buffer*& buffer = workspaces_[{static_cast<Index>(use), number, height, width}];
  if (buffer == nullptr) {
    HostMemory memory(height * width * element_size);
    const Bytes home(memory.as<std::byte>(), height * element_size, width);
    buffer =
        &cluster.add({home, element_size, tile_rows, column / columns.parts, std::move(memory)});
  }
  piece.buffer = buffer;
  return piece;
}

}  // namespace tessera::runtime
