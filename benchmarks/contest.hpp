#pragma once

#include <map>
#include <set>

#include "benchmarks/peers.hpp"

namespace tessera::benchmarks {

struct Result {
  std::string name;
  std::string setting;
  double seconds;
  std::optional<bool> passed;  ///< Empty for a bound.
};

/// Times contenders on one workload, and keeps each library's best setting.
class Contest {
 public:
  template <class Workload>
  Contest(Workload& workload, Index cores)
      : reset_([&] { workload.reset(); }),
        residual_([&] { return workload.residual(); }),
        flops_(workload.flops()),
        cores_(cores) {}

  /// Checks the result too, if its time is under `to_beat`.
  [[nodiscard]] Result measure(const Contender& contender, double to_beat) const;
  void enter_peer(const Contender& peer);

  [[nodiscard]] const std::map<std::string, Result>& peers() const { return peers_; }
  /// Infinite if no peer gave a correct result.
  [[nodiscard]] double best_peer_seconds() const { return best_; }

 private:
  [[nodiscard]] bool can_matter(const Contender& peer) const;

  std::function<void()> reset_;
  std::function<double()> residual_;
  double flops_;
  Index cores_;
  std::map<std::string, Result> peers_;
  std::set<std::string> past_optimum_;
  double best_ = INFINITY;
};

/// The least time that the GPU's arithmetic allows, and the least that uploading the operands does.
std::vector<Result> bounds(Limits limits, double flops, double bytes_up);

}  // namespace tessera::benchmarks
