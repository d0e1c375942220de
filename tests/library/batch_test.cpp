#include <gmock/gmock.h>

#include <deque>

#include "runtime/host_memory.hpp"
#include "tests/library/guarded_matrix.hpp"
#include "tests/library/lapack.hpp"
#include "tests/library/placed_test.hpp"

namespace tessera::test {
namespace {

/// From those that go in groups to those that are tasks.
constexpr std::array<Index, 12> item_sizes{8, 330, 0, 1, 64, 17, 9, 9, 130, 31, 200, 12};

template <Scalar T>
struct BatchScenarios {
  static void products(const Options& options) {
    std::deque<GuardedMatrix<T>> matrices;
    std::vector<Product<T>> items;
    for (const Index n : item_sizes) {
      const Op op = n % 2 == 0 ? Op::none : Op::transpose;
      const Index k = n == 9 ? 0 : n + 3;
      items.push_back({op, Op::none, 2,
                       op == Op::none ? matrices.emplace_back(n, k, 1).view()
                                      : matrices.emplace_back(k, n, 1).view(),
                       matrices.emplace_back(k, n + 1, 2).view(), -1,
                       matrices.emplace_back(n, n + 1, 3).view()});
    }
    gemm_batch<T>(items, options);
    for (std::size_t i = 0; i < items.size(); ++i) {
      const GuardedMatrix<T> expected(items[i].c.rows, items[i].c.columns, 3);
      lapack::gemm<T>(items[i].op_a, Op::none, 2, matrices[3 * i], matrices[3 * i + 1], -1,
                      expected);
      EXPECT_LE(distance<T>(items[i].c, expected), 8 * (expected.rows + 5) * epsilon<T>) << i;
    }
  }

  static void systems(const Options& options) {
    std::deque<GuardedMatrix<T>> matrices;
    std::deque<std::vector<Index>> pivots;
    std::vector<LinearSystem<T>> items;
    for (Index n : item_sizes) {
      n += n / 2;
      items.push_back({matrices.emplace_back(n, n, 1), pivots.emplace_back(n),
                       matrices.emplace_back(n, 2, 2), -1});
    }
    constexpr std::size_t singular = 10;
    std::fill_n(&items[singular].a(0, 250), items[singular].a.rows, T(0));
    EXPECT_EQ(gesv_batch<T>(items, options).info, singular + 1);
    for (std::size_t i = 0; i < items.size(); ++i) {
      const Index n = items[i].a.rows;
      const GuardedMatrix<T> a(n, n, 1);
      const GuardedMatrix<T> b(n, 2, 2);
      EXPECT_EQ(items[i].info, i == singular ? 251 : 0);
      if (i == singular) {
        EXPECT_TRUE(b.same_as(matrices[2 * i + 1]));
        continue;
      }
      lapack::gemm<T>(Op::none, Op::none, -1, a, items[i].b, 1, b);
      EXPECT_LE(max_norm<T>(b), 8 * n * epsilon<T> * max_norm<T>(items[i].b)) << i;
    }
  }

  static void both(Placement placement) {
    for (const auto tile : {std::optional<Index>(), std::optional<Index>(100)}) {
      products(options_for(placement, tile));
      systems(options_for(placement, tile));
    }
  }
};

template <class C>
using Batch = PlacedTest<C>;
TYPED_TEST_SUITE(Batch, AllCases, CaseName);

TYPED_TEST(Batch, TakesMixedSizes) {
  BatchScenarios<typename TypeParam::Type>::both(TypeParam::placement);
}

TEST(Batches, StreamWhatDoesNotFit) {
  if (!has_gpu()) GTEST_SKIP() << "needs a GPU";
  Options options = options_for(Placement::gpu, 32);
  options.gpu_memory = 2400 * 1024;
  BatchScenarios<double>::products(options);
  BatchScenarios<double>::systems(options);
}

TEST(Batches, ShowTheirProgressAndStopIfThatThrows) {
  // Many seconds of work, on pages that only the items that run will touch.
  constexpr Index n = 32;
  constexpr Index count = 20'000;
  const GuardedMatrix<double> a(n, 20'000);
  const runtime::HostMemory results(count * n * n * sizeof(double));
  std::vector<Product<double>> items;
  items.reserve(count);
  for (Index i = 0; i < count; ++i)
    items.push_back({Op::none, Op::transpose, 1, a.view(), a.view(), 0,
                     MatrixView(results.as<double>() + i * n * n, n, n)});
  Options options = options_for(Placement::cpu);
  options.cpus = 2;
  options.progress = [](double done) {
    EXPECT_LT(done, 1);
    if (done > 0) throw std::range_error("enough");
  };
  EXPECT_THROW(gemm_batch<double>(items, options), std::range_error);
}

TEST(Batches, OfThousandsDoEachItemOnceOrNameTheFirstBadOne) {
  constexpr Index count = 7001;
  std::vector<double> factors(20'000, 1);
  std::vector<double> sums(count);
  std::vector<Product<double>> items;
  items.reserve(count);
  const auto depth = [](Index i) { return i % 997 == 0 ? 20'000 : i % 50; };
  for (Index i = 0; i < count; ++i)
    items.push_back({Op::none, Op::none, 1, MatrixView(factors.data(), 1, depth(i)),
                     MatrixView(factors.data(), depth(i), 1), 1, MatrixView(&sums[i], 1, 1)});
  const Options options = options_for(Placement::cpu);
  start(options);
  gemm_batch<double>(items, options);
  items[6500].c.rows = items[2999].c.rows = 0;
  EXPECT_THAT([&] { gemm_batch<double>(items, options); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("item 2999: c")));
  EXPECT_EQ(largest(count, 1, [&](Index i, Index) { return sums[i] - depth(i); }), 0);
}

TEST(Batches, NameTheBadItemAndChangeNothing) {
  const GuardedMatrix<double> a(3, 3);
  const GuardedMatrix<double> c(3, 3);
  const GuardedMatrix<double> wide(3, 4);
  const std::vector<Product<double>> items{{Op::none, Op::none, 1, a.view(), a.view(), 0, c},
                                           {Op::none, Op::none, 1, a.view(), a.view(), 0, wide}};
  EXPECT_THAT([&] { gemm_batch<double>(items); },
              testing::ThrowsMessage<std::invalid_argument>(
                  testing::HasSubstr("gemm_batch, item 1: c is 3 x 4")));
  EXPECT_TRUE(c.same_as(a));
  EXPECT_EQ(gemm_batch<double>({}).cpu.tasks, 0);
}

}  // namespace
}  // namespace tessera::test
