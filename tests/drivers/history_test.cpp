#include "runtime/models/history.hpp"

#include <gmock/gmock.h>

namespace tessera::runtime {
namespace {

constexpr Dimensions cube{200, 200, 200};

void time_once(History& history) {
  history.record(cube, 1e-3, [](Dimensions size) { return size.fmas(); });
}

/// After how many runs of the favourite each trial comes.
std::vector<Index> trials_of(History& rival) {
  History favourite;
  std::vector<Index> trials;
  for (; favourite.runs(cube) < 600; time_once(favourite))
    for (; rival.grant_trial(cube, favourite.runs(cube)); time_once(rival))
      trials.push_back(favourite.runs(cube));
  return trials;
}

TEST(Trials, OfAnUntimedRivalComeSoonThenRarely) {
  History rival;
  EXPECT_THAT(trials_of(rival), testing::ElementsAre(4, 4, 4, 256, 512));
}

TEST(Trials, OutlastRunsThatGiveNoSampleButNotForEver) {
  History rival;
  Index runs = 0;
  while (rival.grant_trial(cube, 4)) ++runs;
  EXPECT_EQ(runs, 64);
  EXPECT_FALSE(rival.grant_trial(cube, 255));
  EXPECT_TRUE(rival.grant_trial(cube, 256));
}

TEST(Trials, OfATimedRivalAreRare) {
  History rival;
  for (int run = 0; run < 3; ++run) time_once(rival);
  EXPECT_THAT(trials_of(rival), testing::ElementsAre(256, 512));
}

}  // namespace
}  // namespace tessera::runtime
