#pragma once

#include "runtime/models/ledger.hpp"
#include "runtime/models/specification.hpp"

namespace tessera::runtime {

/// A task, as the models see it.
struct Work {
  std::string name;  ///< With the precision's letter in front.
  Precision precision;
  Dimensions size;
  bool pivots = false;       ///< Whether each column has to wait for the one before it.
  bool is_opaque = false;    ///< Whether nothing is known of its cost but its size.
  bool is_emulated = false;  ///< Whether 8-bit products stand in for its multiply-adds.

  static Work product(Precision precision, double m, double n, double k) {
    return {precision.letter + std::string("gemm"), precision, {m, n, k}};
  }
};

/// The time that tasks take on one core, or on a GPU that they have to themselves.
class DeviceModel {
 public:
  DeviceModel(const Specification& specification, bool is_gpu,
              std::span<const std::filesystem::path> roots);

  [[nodiscard]] double seconds(const Work& work) const;
  void record(const Work& work, double seconds);
  void forget();

  /// The rate of the best product measured, or else the specification's.
  [[nodiscard]] double flops(Precision precision) const;

  [[nodiscard]] const Specification& specification() const { return specification_; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

 private:
  [[nodiscard]] double formula(const Work& work, Dimensions size) const;
  /// Seconds that each flop takes beyond the measurements.
  [[nodiscard]] double handicap(Precision precision) const;
  void find_peak(Precision precision);

  Specification specification_;
  Ledger ledger_;
  std::array<std::atomic<double>, precisions.size()> peaks_;
};

}  // namespace tessera::runtime
