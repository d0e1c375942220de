#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <tessera/matrix_view.hpp>
#include <vector>

namespace tessera::runtime {

/// The size of a task or a call: its output, and the multiply-adds for each element of that.
struct Dimensions {
  double rows;
  double columns;
  double depth;

  [[nodiscard]] double fmas() const { return rows * columns * depth; }
};

/// What one operation has taken on one device, by size. A formula gives the trend, and the nearest
/// measurement corrects it; so a size never seen has an estimate, which its own times then replace.
class History {
 public:
  using Formula = std::function<double(Dimensions)>;

  /// Dimensions on a logarithmic scale, in steps of 2%.
  using Position = std::array<int, 3>;

  /// It ends with its last sample, or when it has no runs left: not every run gives one.
  struct Trial {
    Index number = -1;
    Index runs_left = 0;
    Index last_sample = 0;
  };

  struct Entry {
    Position position;
    double seconds = 0;
    double deviation = 0;  ///< Relative.
    Index samples = 0;

    // In this process.
    Index runs = 0;
    Trial trial{};

    [[nodiscard]] Dimensions size() const;
    [[nodiscard]] bool changed() const { return runs > 1; }
  };

  /// A distant measurement has less say, unless the operation `is_opaque` to the formula.
  [[nodiscard]] double estimate(Dimensions size, const Formula& formula, bool is_opaque) const;
  void record(Dimensions size, double seconds, const Formula& formula);
  /// In this process.
  [[nodiscard]] Index runs(Dimensions size) const;
  /// Whether to run this in place of a favourite with so many runs.
  bool grant_trial(Dimensions size, Index favourites_runs);
  /// The entries that have a sample, by size.
  [[nodiscard]] std::vector<Entry> measured() const;
  /// Takes over the sizes that this process has timed in `other`.
  void adopt_changes(const History& other);

  std::vector<Entry> entries;

 private:
  Entry& entry_for(Dimensions size);
};

}  // namespace tessera::runtime
