#pragma once

#include "codelets/copy_rows.hpp"
#include "codelets/spread/multiply.hpp"
#include "codelets/swap_rows.hpp"

namespace tessera::codelets {

/// One step's swaps, among the ranks of a block column. Only the rows that move are sent.
template <Scalar T>
void exchange_rows(Direction direction, runtime::PivotSheet& pivots, SpreadTiles<T> column,
                   Priority priority) {
  runtime::Sheet& sheet = *column.sheet;
  runtime::Cluster& cluster = sheet.cluster;
  const runtime::Piece own = sheet.piece(column, cluster.place().row());
  if (own.rank != cluster.place().rank || own.empty()) return;

  // Short tiles pad a parcel less, but a message should be worth its cost.
  const Index block = sheet.rows.block;
  const Index tile_rows =
      std::min(std::max(block / (4 * sheet.rows.parts), ceil_div(2048, block)), block);
  // Up to four of the rank's columns share a box. With 2, 4 or 8 GPUs, they are on the same one.
  const Index boxes = round_up(ceil_div(sheet.columns.blocks(), 4 * sheet.columns.parts), 8);
  const runtime::Piece box = sheet.workspace(
      own.rank, runtime::Sheet::Use::exchange, column.column / sheet.columns.parts % boxes,
      column.column, runtime::RowExchange::box_rows(sheet.rows, tile_rows), tile_rows);
  if (cluster.is_rehearsal()) return;

  const auto exchange = pivots.exchange(column.first, direction == Direction::backward, tile_rows);
  if (exchange->used_tiles == 0) return;
  cluster.at(own.rank, [&] {
    submit_row_copies({exchange, &exchange->packing}, cluster.tiles<T>(own),
                      cluster.tiles<T>(box).until(exchange->packed_tiles).overwritten(), priority);
  });
  for (const auto& [from, to, first, end] : exchange->parcels)
    cluster.transfer({cluster.place().rank_at(from, column.column), box.buffer, first, end},
                     {cluster.place().rank_at(to, column.column), box.buffer, first, end});
  cluster.at(own.rank, [&] {
    submit_row_copies({exchange, &exchange->unpacking},
                      cluster.tiles<T>(box).until(exchange->used_tiles), cluster.tiles<T>(own),
                      priority);
  });
}

template <Scalar T>
void swap_rows(Direction direction, SpreadTiles<Index> pivots, SpreadTiles<T> column,
               Priority priority) {
  runtime::Cluster& cluster = column.sheet->cluster;
  const Index steps = pivots.end - pivots.first;
  if (cluster.place().rows == 1) {
    const runtime::Piece whole = column.sheet->top(column);
    if (whole.rank == cluster.place().rank) pivots.sheet->wait_for(pivots.first);
    cluster.at(whole.rank, [&] {
      swap_rows(direction, cluster.tiles<Index>(pivots.on(whole.rank)), cluster.tiles<T>(whole),
                priority);
    });
  } else {
    for (Index i = 0; i < steps; ++i)
      exchange_rows(direction, *pivots.sheet,
                    column.from(direction == Direction::forward ? i : steps - 1 - i),
                    awaited(priority));
  }
  column.sheet->changed(column.column);
}

}  // namespace tessera::codelets
