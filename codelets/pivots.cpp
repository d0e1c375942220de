#include "codelets/pivots.hpp"

namespace tessera {

Pivots::Pivots(runtime::Graph& graph, Index count)
    : width_(graph.plan().tile_n), home_(nullptr, 1 + width_, ceil_div(count, width_)) {
  home_.data = reinterpret_cast<Index*>(graph.allocate(home_.rows * home_.columns * sizeof(Index)));
  for (Index step = 0; step < home_.columns; ++step) {
    const auto tile = home_.block(0, step, 1 + std::min(width_, count - step * width_), 1);
    runtime::Slab& slab = graph.add_slab(runtime::bytes_of(tile), sizeof(Index), tile.rows);
    slab.holds_pivots = true;
    steps_.emplace_back(slab.tiles);
  }
}

Pivots::Pivots(runtime::Graph& graph, std::span<const Index> ipiv)
    : Pivots(graph, std::ssize(ipiv)) {
  for (Index i = 0; i < std::ssize(ipiv); ++i)
    home_(1 + i % width_, i / width_) = ipiv[i] - i / width_ * width_;
}

Index Pivots::collect(std::span<Index> ipiv) const {
  Index info = 0;
  for (Index step = 0; step < home_.columns; ++step) {
    steps_[step].wait_until_home();
    const Index first_row = step * width_;
    if (info == 0 && home_(0, step) != 0) info = first_row + home_(0, step);
    for (Index i = 1; i < steps_[step].rows(); ++i)
      ipiv[first_row + i - 1] = first_row + home_(i, step);
  }
  return info;
}

}  // namespace tessera
