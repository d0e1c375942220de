#include "runtime/models/history.hpp"

#include <gmock/gmock.h>

namespace tessera::runtime {
namespace {

constexpr Dimensions cube{200, 200, 200};

void time_once(History& history) {
  history.record(cube, 1e-3, [](Dimensions size) { return size.fmas(); });
}

/// After how many runs of the favourite each trial comes.
std::vector<Index> trials_of(History& rival, double seconds = 1e-3) {
  History favourite;
  std::vector<Index> trials;
  for (; favourite.runs(cube) < 600; time_once(favourite))
    for (; rival.grant_trial(cube, seconds, favourite.runs(cube)); time_once(rival))
      trials.push_back(favourite.runs(cube));
  return trials;
}

TEST(Trials, OfAnUntimedRivalComeSoonThenRarely) {
  History rival;
  EXPECT_THAT(trials_of(rival), testing::ElementsAre(4, 4, 4, 256, 512));
}

TEST(Trials, OfAShortRivalFillAMillisecond) {
  History rival;
  EXPECT_THAT(trials_of(rival, 0.19e-3), testing::ElementsAre(4, 4, 4, 4, 4, 256, 512));
}

TEST(Trials, OfATimedRivalAreRare) {
  History rival;
  for (int run = 0; run < 3; ++run) time_once(rival);
  EXPECT_THAT(trials_of(rival), testing::ElementsAre(256, 512));
}

}  // namespace
}  // namespace tessera::runtime
