#pragma once

#include <gtest/gtest.h>

#include <tessera/tessera.hpp>

#include "runtime/precision.hpp"

namespace tessera::test {

inline bool has_gpu() { return !start().gpus.empty(); }

inline Options options_for(Placement placement, std::optional<Index> tile = {}) {
  Options options = default_options();
  options.placement = placement;
  options.tile = tile;
  return options;
}

/// Checks that the tasks ran where the placement says. `all_products` is true for gemm, and
/// `has_panels` for a factorization; either way there must have been several steps.
inline void expect_placed(const Report& report, Placement placement, bool all_products,
                          bool has_panels) {
  const Index on_gpus = report.all_gpus().tasks;
  EXPECT_GT(report.cpu.tasks + on_gpus, 0);
  if (placement == Placement::automatic || placement == Placement::hybrid) return;
  EXPECT_EQ(on_gpus > 0, placement != Placement::cpu);
  EXPECT_EQ(report.all_gpus().bytes_received > 0, placement != Placement::cpu);
  EXPECT_EQ(report.cpu.tasks > 0, placement == Placement::cpu ||
                                      (placement == Placement::gemm && !all_products) ||
                                      (placement == Placement::update && has_panels));
}

template <Scalar T, Placement where>
struct Case {
  using Type = T;
  static constexpr Placement placement = where;
};

/// Runs for each scalar type under each placement; those that need a GPU skip without one.
template <class C>
class PlacedTest : public testing::Test {
 protected:
  void SetUp() override {
    if (C::placement > Placement::cpu && !has_gpu()) GTEST_SKIP() << "needs a GPU";
  }
};

template <Placement... where>
using CasesOf =
    testing::Types<Case<float, where>..., Case<double, where>...,
                   Case<std::complex<float>, where>..., Case<std::complex<double>, where>...>;
using AllCases = CasesOf<Placement::automatic, Placement::hybrid, Placement::cpu, Placement::gemm,
                         Placement::update, Placement::gpu>;

struct CaseName {
  template <class C>
  static std::string GetName(int) {
    return precision<typename C::Type>.letter + ("_" + std::string(name(C::placement)));
  }
};

}  // namespace tessera::test
