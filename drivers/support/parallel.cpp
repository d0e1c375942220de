#include "drivers/support/parallel.hpp"

#include <algorithm>
#include <future>
#include <vector>

namespace tessera::drivers {

Index host_threads() {
  static const Index threads = std::max(std::thread::hardware_concurrency(), 1U);
  return threads;
}

void for_column_ranges(Index rows, Index columns, const std::function<void(Index, Index)>& part) {
  constexpr Index elements_worth_a_thread = 1 << 18;
  const Index parts = std::clamp<Index>(std::min(rows * columns / elements_worth_a_thread, columns),
                                        1, host_threads());
  std::vector<std::future<void>> others;
  for (Index i = 1; i < parts; ++i)
    others.push_back(
        std::async(std::launch::async, part, columns * i / parts, columns * (i + 1) / parts));
  part(0, columns / parts);
  for (auto& other : others) other.get();
}

}  // namespace tessera::drivers
