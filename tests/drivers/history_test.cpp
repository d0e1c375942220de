#include "runtime/models/history.hpp"

#include <gmock/gmock.h>

#include <map>

namespace tessera::runtime {
namespace {

using testing::ElementsAre;
using testing::Pair;

constexpr Dimensions cube{200, 200, 200};

void time_once(History& history) {
  history.record(cube, 1e-3, [](Dimensions size) { return size.fmas(); });
}

/// The length of each trial, by the favourite's runs before it.
std::map<Index, int> trials_of(History& rival) {
  History favourite;
  std::map<Index, int> trials;
  for (; favourite.runs(cube) < 1100; time_once(favourite))
    for (; rival.grant_trial(cube, favourite.runs(cube)); time_once(rival))
      ++trials[favourite.runs(cube)];
  return trials;
}

TEST(Trials, OfAnUntimedRivalComeSoonThenRarely) {
  History rival;
  EXPECT_THAT(trials_of(rival), ElementsAre(Pair(4, 3), Pair(256, 4), Pair(512, 4), Pair(1024, 4)));
}

TEST(Trials, OutlastRunsThatGiveNoSampleButNotForEver) {
  History rival;
  Index runs = 0;
  while (rival.grant_trial(cube, 4)) ++runs;
  EXPECT_EQ(runs, 256);
  EXPECT_FALSE(rival.grant_trial(cube, 255));
  EXPECT_TRUE(rival.grant_trial(cube, 256));
}

TEST(Trials, OfATimedRivalAreRare) {
  History rival;
  for (int run = 0; run < 3; ++run) time_once(rival);
  EXPECT_THAT(trials_of(rival), ElementsAre(Pair(256, 4), Pair(512, 4), Pair(1024, 4)));
}

}  // namespace
}  // namespace tessera::runtime
