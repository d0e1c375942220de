#include "benchmarks/contest.hpp"

#include <fmt/format.h>

#include <thread>
#include <utility>

#include "benchmarks/timing.hpp"

namespace tessera::benchmarks {
namespace {

using namespace std::chrono_literals;

/// Until the last library's threads have stopped spinning, as OpenBLAS's also do once loaded.
void let_cores_settle(bool next_is_openblas) {
  static bool last_was_openblas = true;
  std::this_thread::sleep_for(std::exchange(last_was_openblas, next_is_openblas) ? 150ms : 2ms);
}

}  // namespace

Result Contest::measure(const Contender& contender) const {
  let_cores_settle(contender.is_openblas);
  const double seconds = median_seconds(contender.prepare(), reset_, 1.3 * best_);
  return {contender.name, contender.setting, seconds, drivers::passes(residual_())};
}

void Contest::enter_peer(const Contender& peer) {
  // Even at a rate that no core reaches, such a run would be long and lost.
  constexpr double core_flops = 2e11;
  if (peer.is_openblas && flops_ / (core_flops * cores_) > std::max(best_, 0.3)) return;

  const Result result = measure(peer);
  if (result.passed == true) best_ = std::min(best_, result.seconds);
  const auto same = std::find_if(peers_.begin(), peers_.end(), [&](const Result& other) {
    return other.name == result.name && other.passed == result.passed;
  });
  if (same == peers_.end())
    peers_.push_back(result);
  else if (result.seconds < same->seconds)
    *same = result;
}

std::vector<Result> bounds(Limits limits, double flops, double bytes_up) {
  return {{"bound: compute", "cuBLAS on resident data", flops / limits.resident_product, {}},
          {"bound: transfers",
           fmt::format("bus at {:.0f} GB/s", limits.bus / 1e9),
           bytes_up / limits.bus,
           {}}};
}

}  // namespace tessera::benchmarks
