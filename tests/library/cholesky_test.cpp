// Cholesky's routines, and the inverse.
#include "tests/library/laid_out.hpp"
#include "tests/library/lapack.hpp"
#include "tests/library/random_cases.hpp"

namespace tessera::test {
namespace {

template <Scalar T>
struct CholeskyScenarios {
  static void solve(Uplo uplo, Index n, Index count, Layout layout, const Options& options) {
    SCOPED_TRACE(testing::Message()
                 << n << " x " << count << ", uplo " << int(uplo) << ", layout " << int(layout));
    const GuardedMatrix<T> a = random_symmetric<T>(n, true, n + 1);
    const GuardedMatrix<T> b(n, count, 2);
    const LaidOut<T> apart(layout, only(uplo, a));
    const LaidOut<T> together(layout, only(uplo, a));
    const LaidOut<T> x(layout, b);
    const LaidOut<T> y(layout, b);
    EXPECT_EQ(potrf(uplo, apart.operand(), options)->info, 0);
    potrs(uplo, apart.operand(), x.operand(), options);
    EXPECT_EQ(posv(uplo, together.operand(), y.operand(), options)->info, 0);

    const GuardedMatrix<T> factor = apart.result();
    const double tolerance = 8 * (n + 1) * epsilon<T>;
    expect_triangle(uplo, together.result(), factor, tolerance);
    GuardedMatrix<T> clean(n, n);
    GuardedMatrix<T> residual = random_symmetric<T>(n, true, n + 1);
    clean.fill([&](Index i, Index j) { return holds(uplo, i, j) ? factor(i, j) : T(0); });
    lapack::gemm<T>(as_lower(uplo), as_lower(opposite(uplo)), -1, clean, clean, 1, residual);
    EXPECT_LE(max_norm<T>(residual), tolerance * max_norm<T>(a));
    for (const LaidOut<T>* solution : {&x, &y}) {
      const GuardedMatrix<T> rest(n, count, 2);
      lapack::gemm<T>(Op::none, Op::none, -1, a, solution->result(), 1, rest);
      EXPECT_LE(max_norm<T>(rest), tolerance);
    }
  }

  static void solves(Placement placement) {
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      for (const Layout layout : {Layout::columns, Layout::rows, Layout::resident})
        for (const auto& [n, count] : {std::pair(0, 2), {1, 1}, {100, 1}, {70, 50}})
          solve(uplo, n, count, layout, options_for(placement, 32));
      solve(uplo, 300, 3, Layout::columns, options_for(placement));
    }
  }

  static void breakdowns(Placement placement) {
    for (const Uplo uplo : {Uplo::lower, Uplo::upper})
      for (const Index bad : {0, 45, 99})
        for (const Real<T> value : {Real<T>(-1), Real<T>(NAN)}) {
          const GuardedMatrix<T> a = random_symmetric<T>(100, true, 101);
          const GuardedMatrix<T> b(100, 40);
          a(bad, bad) = value;
          EXPECT_EQ(posv(uplo, a, b, options_for(placement, 32))->info, bad + 1) << value;
          EXPECT_TRUE(b.same_as({100, 40}));
        }
  }

  static void inverses(Placement placement) {
    for (const Index n : {0, 1, 32, 101}) Oracle<T>::getri(n, options_for(placement, 32));
    Oracle<T>::getri(280, options_for(placement));

    const GuardedMatrix<T> lu(100, 100);
    const std::vector<Index> ipiv = lapack::getrf(lu.view()).ipiv;
    lu(70, 70) = lu(99, 99) = 0;
    for (const Layout layout : {Layout::columns, Layout::resident}) {
      const LaidOut<T> singular(layout, lu);
      EXPECT_EQ(getri(singular.operand(), ipiv, options_for(placement, 32))->info, 71);
      EXPECT_TRUE(singular.result().same_as(lu));
    }
  }
};

template <class C>
using Cholesky = PlacedTest<C>;
TYPED_TEST_SUITE(Cholesky, AllCases, CaseName);
template <class C>
using Inverse = PlacedTest<C>;
TYPED_TEST_SUITE(Inverse, AllCases, CaseName);

TYPED_TEST(Cholesky, FactorsAndSolves) {
  CholeskyScenarios<typename TypeParam::Type>::solves(TypeParam::placement);
}
TYPED_TEST(Cholesky, NamesTheMinorThatIsNotPositive) {
  CholeskyScenarios<typename TypeParam::Type>::breakdowns(TypeParam::placement);
}
TYPED_TEST(Inverse, IsFoundUnlessSingular) {
  CholeskyScenarios<typename TypeParam::Type>::inverses(TypeParam::placement);
}

TEST(CholeskyAndInverse, RunDirectly) {
  using Scenarios = CholeskyScenarios<std::complex<double>>;
  for (const auto scenario : {Scenarios::solves, Scenarios::breakdowns, Scenarios::inverses})
    scenario(Placement::direct);
}

TEST(RandomCases, OfCholeskyFactorAndSolve) {
  for_random_cases(20, [](RandomCase& drawn) {
    const auto solve = drawn.below(2) == 0 ? CholeskyScenarios<float>::solve
                                           : CholeskyScenarios<std::complex<double>>::solve;
    const auto uplo = Uplo(drawn.below(2));
    solve(uplo, drawn.sizes.n, drawn.sizes.k, Layout(drawn.below(3)), drawn.options);
  });
}

TEST(CholeskyAndInverse, StreamWhatDoesNotFit) {
  if (!has_gpu()) GTEST_SKIP() << "needs a GPU";
  Options options = options_for(Placement::gpu, 16);
  options.gpu_memory = 200 * 1024;
  CholeskyScenarios<double>::solve(Uplo::upper, 200, 40, Layout::columns, options);
  EXPECT_GT(Oracle<double>::getri(150, options).all_gpus().bytes_received, *options.gpu_memory);
}

}  // namespace
}  // namespace tessera::test
