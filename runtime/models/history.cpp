#include "runtime/models/history.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tessera::runtime {
namespace {

constexpr double steps_per_octave = 32;
/// Sizes this close, in octaves, share an entry.
constexpr double same_size = 0.3;
/// A measurement this far away, in octaves, has half its say.
constexpr double half_reach = 2.5;
constexpr std::size_t most_entries = 256;
/// An entry follows about this many of its latest samples.
constexpr Index memory = 8;
constexpr Index runs_before_trials = 4;
/// Then whenever the favourite's runs have doubled.
constexpr Index runs_before_retrials = 256;
constexpr Index longest_trial = 256;

History::Position position_of(Dimensions size) {
  const auto step = [](double length) {
    return static_cast<int>(
        std::lround(steps_per_octave * std::log2(std::clamp(length, 1.0, 4e9))));
  };
  return {step(size.rows), step(size.columns), step(size.depth)};
}

/// The nearest entry that `counts`, or null, and its distance in octaves.
auto nearest(auto& entries, History::Position position, auto counts) {
  decltype(entries.data()) found = nullptr;
  int least = 0;
  for (auto& entry : entries) {
    int square = 0;
    for (int i = 0; i < 3; ++i)
      square += (entry.position[i] - position[i]) * (entry.position[i] - position[i]);
    if (counts(entry) && (found == nullptr || square < least)) {
      found = &entry;
      least = square;
    }
  }
  return std::pair(found, std::sqrt(least) / steps_per_octave);
}

}  // namespace

Dimensions History::Entry::size() const {
  const auto length = [this](int i) { return std::exp2(position[i] / steps_per_octave); };
  return {length(0), length(1), length(2)};
}

double History::estimate(Dimensions size, const Formula& formula, bool is_opaque) const {
  const auto [entry, distance] =
      nearest(entries, position_of(size), [](const Entry& entry) { return entry.samples > 0; });
  if (entry == nullptr) return formula(size);
  const double say = is_opaque ? 1 : 1 / (1 + std::pow(distance / half_reach, 4));
  return formula(size) * std::pow(entry->seconds / formula(entry->size()), say);
}

History::Entry& History::entry_for(Dimensions size) {
  const Position position = position_of(size);
  const auto [entry, distance] = nearest(entries, position, [](const Entry&) { return true; });
  if (entry != nullptr && (distance <= same_size || entries.size() >= most_entries)) return *entry;
  return entries.emplace_back(Entry{position});
}

Index History::runs(Dimensions size) const {
  const auto [entry, distance] =
      nearest(entries, position_of(size), [](const Entry& entry) { return entry.runs > 0; });
  return entry != nullptr && distance <= same_size ? entry->runs : 0;
}

bool History::grant_trial(Dimensions size, Index favourites_runs) {
  if (favourites_runs < runs_before_trials) return false;
  Entry& entry = entry_for(size);
  const Index trial = std::bit_width<std::size_t>(favourites_runs / runs_before_retrials);
  if (std::exchange(entry.trial.number, trial) < trial)
    entry.trial = {trial, longest_trial, trial == 0 ? 2 : entry.samples + memory / 2};
  return entry.samples < entry.trial.last_sample && entry.trial.runs_left-- > 0;
}

void History::record(Dimensions size, double seconds, const Formula& formula) {
  if (!(seconds > 0)) return;
  Entry& entry = entry_for(size);
  // The first run of a size pays for loading kernels and touching memory.
  if (entry.runs++ == 0) return;

  seconds *= formula(entry.size()) / formula(size);
  if (entry.samples == 0) entry.seconds = seconds;
  // A mean of logarithms, which one stalled sample cannot carry far.
  const double weight = 1.0 / std::min(++entry.samples, memory);
  const double error = std::log(seconds / entry.seconds);
  entry.seconds *= std::exp(weight * error);
  entry.deviation += weight * (std::abs(error) - entry.deviation);
}

void History::adopt_changes(const History& other) {
  for (const Entry& entry : other.entries)
    if (entry.changed()) entry_for(entry.size()) = entry;
}

std::vector<History::Entry> History::measured() const {
  std::vector<Entry> some = entries;
  std::erase_if(some, [](const Entry& entry) { return entry.samples == 0; });
  std::sort(some.begin(), some.end(), [](auto& a, auto& b) { return a.position < b.position; });
  return some;
}

}  // namespace tessera::runtime
