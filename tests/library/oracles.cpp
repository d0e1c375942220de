#include "tests/library/oracles.hpp"

#include "tests/library/lapack.hpp"

namespace tessera::test {
namespace {

std::string describe(Sizes sizes, const Options& options) {
  return (testing::Message() << sizes.m << " x " << sizes.n << " x " << sizes.k << ", tile "
                             << options.tile.value_or(0) << ", " << options.scheduler << ", "
                             << name(options.placement))
      .GetString();
}

template <Scalar T>
void expect_solution(Op op, const GuardedMatrix<T>& a, const GuardedMatrix<T>& x,
                     GuardedMatrix<T>& b) {
  lapack::gemm<T>(op, Op::none, -1, a, x, 1, b);
  EXPECT_LE(max_norm<T>(b), 8 * a.rows * epsilon<T> * max_norm<T>(a) * max_norm<T>(x));
}

/// P a = L U to rounding, with no multiplier larger than partial pivoting allows.
template <Scalar T>
// NOLINTNEXTLINE(performance-unnecessary-value-param): it is written through its view
void expect_factors(GuardedMatrix<T> a, const GuardedMatrix<T>& lu, std::span<const Index> ipiv) {
  const Index count = std::ssize(ipiv);
  for (Index i = 0; i < count; ++i) {
    ASSERT_TRUE(ipiv[i] > i && ipiv[i] <= a.rows) << "ipiv[" << i << "] is " << ipiv[i];
    for (Index j = 0; j < a.columns; ++j) std::swap(a(i, j), a(ipiv[i] - 1, j));
  }
  GuardedMatrix<T> l(a.rows, count);
  GuardedMatrix<T> u(count, a.columns);
  l.fill([&](Index i, Index j) { return i > j ? lu(i, j) : T(i == j); });
  u.fill([&](Index i, Index j) { return i <= j ? lu(i, j) : T(0); });
  EXPECT_LE(max_norm<T>(l), (is_complex<T> ? std::sqrt(2.0) : 1) * (1 + 4 * epsilon<T>));
  lapack::gemm<T>(Op::none, Op::none, -1, l, u, 1, a);
  EXPECT_LE(max_norm<T>(a), (count + 4) * epsilon<T> * max_norm<T>(u));
}

/// The pivots are LAPACK's, until LAPACK itself meets two candidates within rounding of each other.
template <Scalar T>
void expect_same_pivots(std::span<const Index> ipiv, const lapack::Pivoting& expected,
                        MatrixView<T> expected_lu) {
  const auto [ours, theirs] = std::mismatch(ipiv.begin(), ipiv.end(), expected.ipiv.begin());
  if (ours == ipiv.end()) return;
  const Index j = ours - ipiv.begin();
  const auto magnitude = [](T x) { return std::abs(std::real(x)) + std::abs(std::imag(x)); };
  const T pivot = expected_lu(j, j);
  const double runner_up = largest(expected_lu.rows - j - 1, 1, [&](Index i, Index) {
    return magnitude(expected_lu(j + 1 + i, j) * pivot);
  });
  EXPECT_GT(runner_up, magnitude(pivot) * (1 - 8 * (j + 1) * epsilon<T>))
      << "ipiv[" << j << "] is " << *ours << ", and LAPACK's is " << *theirs;
}

}  // namespace

template <Scalar T>
Report Oracle<T>::gemm(Op op_a, Op op_b, Sizes sizes, const Options& options) {
  SCOPED_TRACE(describe(sizes, options));
  const auto [m, n, k] = sizes;
  const GuardedMatrix<T> a(op_a == Op::none ? m : k, op_a == Op::none ? k : m, 1);
  const GuardedMatrix<T> b(op_b == Op::none ? k : n, op_b == Op::none ? n : k, 2);
  const GuardedMatrix<T> c(m, n, 3);
  const GuardedMatrix<T> expected(m, n, 3);
  const T alpha = complex_if_possible<T>(0.75, -0.5);
  const T beta = complex_if_possible<T>(-1.25, 0.25);

  Report report = tessera::gemm(op_a, op_b, alpha, a.view(), b.view(), beta, c.view(), options);
  lapack::gemm<T>(op_a, op_b, alpha, a, b, beta, expected);
  EXPECT_LE(distance<T>(c, expected), 4 * (k + 2) * epsilon<T>);
  EXPECT_TRUE(a.same_as({a.rows, a.columns, 1}) && b.same_as({b.rows, b.columns, 2}));
  return report;
}

template <Scalar T>
Report Oracle<T>::getrf(GuardedMatrix<T>& a, const Options& options) {
  SCOPED_TRACE(describe({a.rows, a.columns}, options));
  const GuardedMatrix<T> original = a;
  GuardedMatrix<T> expected_lu = a;
  const lapack::Pivoting expected = lapack::getrf(expected_lu.view());

  std::vector<Index> ipiv(expected.ipiv.size() + 1, -1);
  Report report = tessera::getrf(a.view(), ipiv, options);
  EXPECT_EQ(ipiv.back(), -1);
  ipiv.pop_back();
  EXPECT_EQ(report.info, expected.info);
  expect_same_pivots<T>(ipiv, expected, expected_lu);
  expect_factors(original, a, ipiv);
  return report;
}

template <Scalar T>
Report Oracle<T>::getrf(Sizes sizes, const Options& options) {
  GuardedMatrix<T> a(sizes.m, sizes.n);
  return getrf(a, options);
}

template <Scalar T>
Report Oracle<T>::getrs(Op op, Index n, Index right_hand_sides, const Options& options) {
  SCOPED_TRACE(describe({n, n, right_hand_sides}, options));
  const GuardedMatrix<T> a(n, n, 1);
  const GuardedMatrix<T> lu(n, n, 1);
  const std::vector<Index> ipiv = lapack::getrf(lu.view()).ipiv;
  GuardedMatrix<T> b(n, right_hand_sides, 2);
  const GuardedMatrix<T> x(n, right_hand_sides, 2);
  Report report = tessera::getrs(op, lu.view(), ipiv, x.view(), options);
  expect_solution(op, a, x, b);
  return report;
}

template <Scalar T>
Report Oracle<T>::gesv(const GuardedMatrix<T>& a, Index right_hand_sides, const Options& options) {
  const Index n = a.rows;
  SCOPED_TRACE(describe({n, n, right_hand_sides}, options));
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it is written through its view
  GuardedMatrix<T> lu = a;
  GuardedMatrix<T> b(n, right_hand_sides, 2);
  const GuardedMatrix<T> x(n, right_hand_sides, 2);
  std::vector<Index> ipiv(n);
  Report report = tessera::gesv(lu.view(), ipiv, x.view(), options);
  EXPECT_EQ(report.info, 0);
  expect_factors(a, lu, ipiv);
  expect_solution(Op::none, a, x, b);
  return report;
}

template <Scalar T>
Report Oracle<T>::gesv(Index n, Index right_hand_sides, const Options& options) {
  return gesv(GuardedMatrix<T>(n, n), right_hand_sides, options);
}

template <Scalar T>
Report Oracle<T>::getri(Index n, const Options& options) {
  SCOPED_TRACE(describe({n, n}, options));
  const GuardedMatrix<T> a(n, n);
  const GuardedMatrix<T> inverse(n, n);
  Report report = tessera::getri(inverse, lapack::getrf(inverse.view()).ipiv, options);
  EXPECT_EQ(report.info, 0);
  GuardedMatrix<T> residual(n, n);
  residual.fill([](Index i, Index j) { return i == j; });
  lapack::gemm<T>(Op::none, Op::none, -1, inverse, a, 1, residual);
  EXPECT_LE(max_norm<T>(residual), 8 * n * epsilon<T> * max_norm<T>(a) * max_norm<T>(inverse));
  return report;
}

template struct Oracle<float>;
template struct Oracle<double>;
template struct Oracle<std::complex<float>>;
template struct Oracle<std::complex<double>>;

}  // namespace tessera::test
