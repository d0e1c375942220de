// The size lists, and the residual checks' power to tell right from wrong.
#include <gtest/gtest.h>

#include "drivers/support/workloads.hpp"

namespace tessera::drivers {
namespace {

using Sizes = std::vector<Index>;

TEST(SizeLists, TakeItemsAndRanges) {
  EXPECT_EQ(parse_sizes("-n", "7, 0,9"), (Sizes{7, 0, 9}));
  EXPECT_EQ(parse_sizes("-n", "100:500"), (Sizes{100, 200, 400}));
  EXPECT_EQ(parse_sizes("-n", "10:30:10,1:100:x10"), (Sizes{10, 20, 30, 1, 10, 100}));
  for (const char* text : {"", "1,", "-3", "4k", "9:1", "0:8", "1:9:0", "1:9:x1", "1:99999999:1",
                           "99999999999999999999"})
    EXPECT_THROW(parse_sizes("-n", text), std::invalid_argument) << text;
}

TEST(SizeLists, PairUpInOrder) {
  EXPECT_EQ((SizeFlags{"", "1,2", "5"}.shapes("9")), (std::vector<Shape>{{1, 1, 5}, {2, 2, 5}}));
  EXPECT_EQ((SizeFlags{"4", "", ""}.shapes("9")), (std::vector<Shape>{{4, 4, 4}}));
  EXPECT_THROW(static_cast<void>(SizeFlags{"1,2,3", "1,2", ""}.shapes("9")), std::invalid_argument);
}

TEST(GeneratedMatrices, DependOnTheSeedAlone) {
  const auto tight = random_matrix<double>(900, 700, 5);
  const auto padded = random_matrix<double>(900, 700, 5, 3);
  EXPECT_EQ(tight(899, 699), padded(899, 699));
  EXPECT_NE(tight(899, 699), random_matrix<double>(900, 700, 6)(899, 699));
  EXPECT_NE(tight(0, 0), tight(0, 699));
}

/// The check passes, and fails once a single element is a little wrong, or NaN.
void expect_sharp(auto workload, auto result) {
  workload.reset();
  workload.run(default_options());
  EXPECT_TRUE(passes(workload.residual()));
  auto& element = (workload.*result)(20, 1);
  element += 1e-7;
  EXPECT_FALSE(passes(workload.residual()));
  element = NAN;
  EXPECT_FALSE(passes(workload.residual()));
}

TEST(Residuals, CatchOneWrongElement) {
  using Z = std::complex<double>;
  expect_sharp(
      Multiplication<Z>::random({Op::conjugate_transpose, Op::transpose, 2, -3}, {60, 50, 40}, 1),
      &Multiplication<Z>::c);
  expect_sharp(Factorization<double>::random({60, 60, 3}, 1), &Factorization<double>::x);
  expect_sharp(Factorization<double>::random({60, 40, 0}, 1), &Factorization<double>::lu);
  expect_sharp(Factorization<Z>::random({40, 60, 0}, 1), &Factorization<Z>::lu);
}

TEST(Residuals, AllowAProductToUnderflow) {
  const HostMatrix<float> tiny(1, 1);
  const HostMatrix<float> product(1, 1);
  tiny(0, 0) = 1e-30F;
  const auto a = Source<float>::of(tiny.view());
  const auto c = Source<float>::of(product.view());
  EXPECT_TRUE(passes(Residual<float>::of_product(Op::none, Op::none, 1, a, a, 0, c, c)));
  product(0, 0) = 1e-40F;
  EXPECT_FALSE(passes(Residual<float>::of_product(Op::none, Op::none, 1, a, a, 0, c, c)));
}

TEST(Residuals, CatchAWrongSolutionOfALargeSystemInSinglePrecision) {
  constexpr Index n = 13'000;
  const auto unrelated = random_matrix<float>(n, 1, 3);
  EXPECT_FALSE(passes(Residual<float>::of_solution(Source<float>::random(n, n, 1),
                                                   Source<float>::random(n, 1, 2),
                                                   Source<float>::of(unrelated.view()))));
}

}  // namespace
}  // namespace tessera::drivers
