#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace tessera::benchmarks {

/// The median time of `call`, with `reset` untimed before each. Calls are repeated for a while, at
/// least three times, and the first does not count. Only one that takes over a second, to which
/// being first adds little, is timed once.
inline double median_seconds(
    const std::function<void()>& call, const std::function<void()>& reset = [] {}) {
  using Clock = std::chrono::steady_clock;
  const auto since = [](Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  const auto time_once = [&] {
    reset();
    const auto start = Clock::now();
    call();
    return since(start);
  };
  if (const double first = time_once(); first > 1) return first;

  std::vector<double> times;
  for (const auto start = Clock::now(); times.size() < 3 || since(start) < 0.1;)
    times.push_back(time_once());
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace tessera::benchmarks
