#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <vector>

namespace tessera::benchmarks {

inline double seconds_of(const std::function<void()>& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The median time of `call`, with `reset` untimed before each. The first call is a warm-up, unless
/// it takes so long that being first adds little. After it come at least three, or just one if
/// that shows the call to be `hopeless`.
inline double median_seconds(
    const std::function<void()>& call, const std::function<void()>& reset = [] {},
    double hopeless = INFINITY) {
  constexpr double long_call = 1.5;
  constexpr double least_total = 0.1;
  constexpr std::size_t most_calls = 2001;

  reset();
  if (const double first = seconds_of(call);
      first > long_call || first > std::max(1.5 * hopeless, 0.5))
    return first;
  std::vector<double> times;
  for (double total = 0; times.size() < 3 || (total < least_total && times.size() < most_calls);) {
    reset();
    total += times.emplace_back(seconds_of(call));
    if (times.size() == 1 && total > std::max(hopeless, least_total)) break;
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace tessera::benchmarks
