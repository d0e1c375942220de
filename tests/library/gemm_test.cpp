#include "tests/library/oracles.hpp"
#include "tests/library/placed_test.hpp"

namespace tessera::test {
namespace {

constexpr std::array all_ops{Op::none, Op::transpose, Op::conjugate_transpose};

template <Scalar T>
struct GemmScenarios {
  static void transposes(Placement placement) {
    for (const Op op_a : all_ops)
      for (const Op op_b : all_ops) {
        const Report report =
            Oracle<T>::gemm(op_a, op_b, {70, 45, 101}, options_for(placement, 32));
        expect_placed(report, placement, true, false);
        EXPECT_EQ(report.cpu.tasks + report.all_gpus().tasks, 3 * 2 * 4);
      }
  }

  static void shapes(Placement placement) {
    for (const Sizes sizes : {Sizes{0, 0, 0},
                              {0, 5, 7},
                              {5, 0, 7},
                              {5, 7, 0},
                              {1, 1, 1},
                              {64, 64, 64},
                              {65, 63, 1},
                              {700, 3, 40},
                              {3, 700, 40},
                              {9, 11, 3000},
                              {301, 290, 280}})
      for (const auto tile : {std::optional<Index>(), std::optional<Index>(64)})
        for (const Op op : {Op::none, Op::transpose})
          Oracle<T>::gemm(op, op, sizes, options_for(placement, tile));
  }

  static void unread_operands(Placement placement) {
    const auto nan = [](Index, Index) { return NAN; };
    for (const auto tile : {std::optional<Index>(), std::optional<Index>(16)}) {
      const Options options = options_for(placement, tile);
      GuardedMatrix<T> a(40, 50);
      GuardedMatrix<T> b(50, 30);
      GuardedMatrix<T> c(40, 30);
      a.fill([](Index, Index) { return 1; });
      b.fill([](Index, Index) { return 2; });
      const auto expect_all = [&](T value) {
        EXPECT_EQ(largest(40, 30, [&](Index i, Index j) { return c(i, j) - value; }), 0);
      };

      c.fill(nan);
      gemm(Op::none, Op::none, 1, a.view(), b.view(), 0, c.view(), options);
      expect_all(100);
      for (Index i = 0; i < c.rows; ++i) c(i, 0) = NAN;
      gemm(Op::none, Op::none, 1, a.view(), b.column_range(0, 1), 0, c.column_range(0, 1), options);
      expect_all(100);
      a.fill(nan);
      gemm(Op::none, Op::none, 0, a.view(), b.view(), 2, c.view(), options);
      expect_all(200);
      c.fill(nan);
      gemm(Op::none, Op::none, 0, a.view(), b.view(), 0, c.view(), options);
      expect_all(0);
    }
  }

  static void shared_buffer(Placement placement) {
    GuardedMatrix<T> all(90, 90);
    all.fill([](Index i, Index j) { return (i + 2 * j) % 5; });
    const MatrixView<T> a = all.block(0, 0, 40, 60);
    const MatrixView<T> b = all.block(5, 3, 30, 60);
    const MatrixView<T> c = all.block(45, 10, 40, 30);
    gemm(Op::none, Op::transpose, 1, a, b, 0, c, options_for(placement, 16));
    const auto error = [&](Index i, Index j) {
      T sum = 0;
      for (Index l = 0; l < a.columns; ++l) sum += a(i, l) * b(j, l);
      return sum - c(i, j);
    };
    EXPECT_EQ(largest(c.rows, c.columns, error), 0);
  }
};

template <class C>
using Gemm = PlacedTest<C>;
TYPED_TEST_SUITE(Gemm, AllCases, CaseName);

TYPED_TEST(Gemm, MatchesBlasForEveryTranspose) {
  GemmScenarios<typename TypeParam::Type>::transposes(TypeParam::placement);
}
TYPED_TEST(Gemm, MatchesBlasForEmptyRaggedTallAndWideShapes) {
  GemmScenarios<typename TypeParam::Type>::shapes(TypeParam::placement);
}
TYPED_TEST(Gemm, DoesNotReadWhatAZeroMultiplies) {
  GemmScenarios<typename TypeParam::Type>::unread_operands(TypeParam::placement);
}
TYPED_TEST(Gemm, TakesBlocksOfOneMatrix) {
  GemmScenarios<typename TypeParam::Type>::shared_buffer(TypeParam::placement);
}

}  // namespace
}  // namespace tessera::test
