// What must hold for any shape, and for the matrices that are hardest on LU.
#include "tests/library/random_cases.hpp"

namespace tessera::test {
namespace {

template <Scalar T>
void check_random_case(RandomCase& drawn) {
  const auto op = [&] { return Op(drawn.below(3)); };
  const auto [m, n, k] = drawn.sizes;
  const Op op_a = op();
  Oracle<T>::gemm(op_a, op(), drawn.sizes, drawn.options);
  Oracle<T>::getrf(drawn.sizes, drawn.options);
  Oracle<T>::getrs(op(), m, k, drawn.options);
  Oracle<T>::gesv(n, k, drawn.options);
  Oracle<T>::getri(k, drawn.options);
}

TEST(RandomCases, OfGemmAndLuMatchLapack) {
  for_random_cases(40, [](RandomCase& drawn) {
    constexpr std::array checks{check_random_case<float>, check_random_case<double>,
                                check_random_case<std::complex<float>>,
                                check_random_case<std::complex<double>>};
    checks[drawn.below(4)](drawn);
  });
}

template <Scalar T>
struct HardMatrixScenarios {
  using Limits = std::numeric_limits<Real<T>>;
  static constexpr Index n = 150;

  static void backward_error(Placement placement) {
    const GuardedMatrix<T> noise(n, n);
    const auto grade = [](Index i) { return Real<T>(std::pow(epsilon<T>, 1.0 * i / n)); };
    const Real<T> tiny = Limits::min() / Limits::epsilon();
    const std::pair<const char*, std::function<T(Index, Index)>> kinds[] = {
        {"graded rows", [&](Index i, Index j) { return noise(i, j) * grade(n - i); }},
        {"graded columns", [&](Index i, Index j) { return noise(i, j) * grade(j); }},
        {"graded", [&](Index i, Index j) { return noise(i, j) * grade(i) * grade(j); }},
        {"nearly singular",
         [&](Index i, Index j) {
           return j < n - 1 ? noise(i, j) : noise(i, 3) + noise(i, j) * (64 * Limits::epsilon());
         }},
        {"near underflow", [&](Index i, Index j) { return noise(i, j) * tiny; }},
        {"near overflow", [&](Index i, Index j) { return noise(i, j) / tiny; }}};
    for (const auto& [kind, element] : kinds) {
      SCOPED_TRACE(kind);
      GuardedMatrix<T> a(n, n);
      a.fill(element);
      Oracle<T>::gesv(a, 2, options_for(placement, 40));
      Oracle<T>::getrf(a, options_for(placement));
    }
  }

  /// Each step doubles the last column. Sums of so few powers of two are exact in any order.
  static void growth(Placement placement) {
    constexpr Index order = Limits::digits;
    for (const Index tile : {7, 64}) {
      GuardedMatrix<T> a(order, order);
      a.fill([](Index i, Index j) { return i == j || j == order - 1 ? 1 : -int{i > j}; });
      Oracle<T>::getrf(a, options_for(placement, tile));
      for (Index i = 0; i < order; ++i) EXPECT_EQ(a(i, order - 1), T(std::exp2(i)));
    }
  }
};

template <class C>
using HardMatrices = PlacedTest<C>;
using OnEachDevice = CasesOf<Placement::cpu, Placement::gpu>;
TYPED_TEST_SUITE(HardMatrices, OnEachDevice, CaseName);

TYPED_TEST(HardMatrices, HaveLapacksPivotsAndBackwardError) {
  HardMatrixScenarios<typename TypeParam::Type>::backward_error(TypeParam::placement);
  HardMatrixScenarios<typename TypeParam::Type>::growth(TypeParam::placement);
}

}  // namespace
}  // namespace tessera::test
