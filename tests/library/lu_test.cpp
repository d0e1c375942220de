#include <numeric>

#include "tests/library/oracles.hpp"
#include "tests/library/placed_test.hpp"

namespace tessera::test {
namespace {

/// The planner's choice, and tiles that leave most of the sizes below ragged.
constexpr std::array<std::optional<Index>, 2> tiles{std::nullopt, 24};

template <Scalar T>
struct LuScenarios {
  static void shapes(Placement placement) {
    for (const Sizes sizes : {Sizes{0, 0},
                              {0, 4},
                              {4, 0},
                              {1, 1},
                              {1, 50},
                              {50, 1},
                              {3, 5},
                              {48, 48},
                              {49, 47},
                              {47, 49},
                              {200, 30},
                              {30, 200},
                              {310, 310}})
      for (const auto tile : tiles) Oracle<T>::getrf(sizes, options_for(placement, tile));
    expect_placed(Oracle<T>::getrf({100, 100}, options_for(placement, 24)), placement, false, true);
  }

  static void solves(Placement placement) {
    for (const auto [n, count, unused] :
         {Sizes{0, 2}, {5, 0}, {1, 1}, {77, 1}, {48, 60}, {130, 25}})
      for (const auto tile : tiles) {
        Oracle<T>::gesv(n, count, options_for(placement, tile));
        for (const Op op : {Op::none, Op::transpose, Op::conjugate_transpose})
          Oracle<T>::getrs(op, n, count, options_for(placement, tile));
      }
    expect_placed(Oracle<T>::getrs(Op::none, 100, 30, options_for(placement, 24)), placement, false,
                  false);
  }

  static void ones(Placement placement) {
    for (const auto tile : {std::optional<Index>(), std::optional<Index>(1)}) {
      GuardedMatrix<T> a(3, 3);
      a.fill([](Index, Index) { return 1; });
      const GuardedMatrix<T> b(3, 2);
      std::vector<Index> ipiv(3);
      EXPECT_EQ(gesv(a.view(), ipiv, b.view(), options_for(placement, tile))->info, 2);
      EXPECT_EQ(ipiv, (std::vector<Index>{1, 2, 3}));
      EXPECT_TRUE(b.same_as({3, 2}));
    }
  }

  static void zero_columns(Placement placement) {
    for (const auto tile : tiles) {
      GuardedMatrix<T> a(190, 190);
      for (Index i = 0; i < a.rows; ++i) a(i, 140) = a(i, 170) = 0;
      EXPECT_EQ(Oracle<T>::getrf(a, options_for(placement, tile)).info, 141);
    }
  }

  /// Every step of Wilkinson's matrix is a tie, which the first row must win.
  static void ties(Placement placement) {
    for (const auto tile : tiles) {
      GuardedMatrix<T> a(600, 60);
      a.fill([](Index i, Index j) { return i == j || j == 59 ? 1 : -static_cast<int>(i > j); });
      std::vector<Index> ipiv(60);
      std::vector<Index> no_swaps(59);
      std::iota(no_swaps.begin(), no_swaps.end(), 1);
      getrf(a.view(), ipiv, options_for(placement, tile));
      ipiv.pop_back();
      EXPECT_EQ(ipiv, no_swaps);
    }
  }

  static void subnormal_pivot(Placement placement) {
    const Real<T> tiny = std::numeric_limits<Real<T>>::denorm_min() * 1024;
    GuardedMatrix<T> a(2, 2);
    a.fill([&](Index i, Index j) { return j == 0 ? tiny * (1 + i) : 3 - i; });
    std::vector<Index> ipiv(2);
    EXPECT_EQ(getrf(a.view(), ipiv, options_for(placement))->info, 0);
    EXPECT_EQ(ipiv[0], 2);
    EXPECT_EQ(a(1, 0), T(0.5));
    EXPECT_EQ(a(1, 1), T(2));

    GuardedMatrix<T> b(2, 3);
    b.fill([&](Index i, Index) { return tiny * (1 + i); });
    getrs(Op::none, a.view(), ipiv, b.view(), options_for(placement));
    EXPECT_EQ(largest(2, 3, [&](Index i, Index j) { return b(i, j) - T(i == 0); }), 0);
  }

  static void non_finite(Placement placement) {
    for (const Real<T> poison : {NAN, INFINITY})
      for (const auto tile : tiles) {
        const GuardedMatrix<T> a(300, 100);
        a(280, 30) = poison;
        std::vector<Index> ipiv(100);
        getrf(a.view(), ipiv, options_for(placement, tile));
        for (Index i = 0; i < 100; ++i) ASSERT_TRUE(ipiv[i] > i && ipiv[i] <= 300);
        EXPECT_FALSE(std::isfinite(max_norm<T>(a)));
      }
  }
};

template <class C>
using Lu = PlacedTest<C>;
TYPED_TEST_SUITE(Lu, AllCases, CaseName);

TYPED_TEST(Lu, MatchesLapackForEmptyRaggedTallAndWideShapes) {
  LuScenarios<typename TypeParam::Type>::shapes(TypeParam::placement);
}
TYPED_TEST(Lu, SolvesWithEveryTranspose) {
  LuScenarios<typename TypeParam::Type>::solves(TypeParam::placement);
}
TYPED_TEST(Lu, ReportsASingularMatrixAndLeavesTheRightHandSide) {
  LuScenarios<typename TypeParam::Type>::ones(TypeParam::placement);
}
TYPED_TEST(Lu, ReportsTheFirstZeroColumnAndFinishes) {
  LuScenarios<typename TypeParam::Type>::zero_columns(TypeParam::placement);
}
TYPED_TEST(Lu, GivesATieToTheFirstRow) {
  LuScenarios<typename TypeParam::Type>::ties(TypeParam::placement);
}
TYPED_TEST(Lu, DividesByASubnormalPivot) {
  LuScenarios<typename TypeParam::Type>::subnormal_pivot(TypeParam::placement);
}
TYPED_TEST(Lu, KeepsPivotsInRangeBesideNanAndInfinity) {
  LuScenarios<typename TypeParam::Type>::non_finite(TypeParam::placement);
}

}  // namespace
}  // namespace tessera::test
