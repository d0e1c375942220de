#pragma once

#include "tests/library/oracles.hpp"
#include "tests/library/placed_test.hpp"

namespace tessera::test {

struct RandomCase {
  Index below(Index end) { return static_cast<Index>(engine() % end); }

  std::mt19937 engine;
  Sizes sizes{};
  Options options = default_options();
};

/// Draws sizes, strides, tiles and placements, for each of several crews. Every run has the same.
inline void for_random_cases(int cases_per_crew, const std::function<void(RandomCase&)>& check) {
  RandomCase next;
  const Index usual_padding = padding_rows;
  for (const Index cores : {1, 2, 3, 7}) {
    next.options.cpus = cores;
    next.options.streams = 1 + next.below(4);
    std::vector placements{Placement::automatic, Placement::hybrid, Placement::cpu};
    if (!start(next.options).gpus.empty())
      placements.insert(placements.end(), {Placement::gemm, Placement::update, Placement::gpu});
    for (int i = 0; i < cases_per_crew; ++i) {
      const Index tile = 1 + next.below(1 << next.below(7));
      // Faults gather at the edges of tiles.
      const auto size = [&] {
        const Index past_edge = next.below(2) == 0 ? next.below(3) - 1 : next.below(tile);
        return std::abs(tile * next.below(5) + past_edge);
      };
      next.sizes = {size(), size(), size()};
      next.options.tile = next.below(5) == 0 ? std::nullopt : std::optional(tile);
      next.options.placement = placements[next.below(std::ssize(placements))];
      padding_rows = next.below(2) * next.below(40);
      SCOPED_TRACE(testing::Message() << "case " << i << " on " << cores << " cores");
      check(next);
    }
  }
  padding_rows = usual_padding;
}

}  // namespace tessera::test
