#pragma once

#include <span>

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

  [[nodiscard]] Result measure(const Contender& contender) const;
  void enter_peer(const Contender& peer);

  [[nodiscard]] std::span<const Result> peers() const { return peers_; }
  /// Infinite if no peer gave a correct result.
  [[nodiscard]] double best_peer_seconds() const { return best_; }

 private:
  std::function<void()> reset_;
  std::function<double()> residual_;
  double flops_;
  Index cores_;
  std::vector<Result> peers_;
  double best_ = INFINITY;
};

/// The least time that the GPU's arithmetic allows, and the least that uploading the operands does.
std::vector<Result> bounds(Limits limits, double flops, double bytes_up);

}  // namespace tessera::benchmarks
