// Each routine against the reference gemm on whole matrices.
#include "tests/library/laid_out.hpp"
#include "tests/library/lapack.hpp"
#include "tests/library/random_cases.hpp"

namespace tessera::test {
namespace {

/// One set of sizes and layouts, for every combination of a routine's flags.
template <Scalar T>
struct Level3Trial {
  Options options;
  Index m;
  Index n;
  Layout input;
  Layout output;
  T alpha = complex_if_possible<T>(0.75, -0.5);
  T beta = complex_if_possible<T>(-1.25, 0.25);

  [[nodiscard]] double tolerance() const { return 8 * (m + n) * epsilon<T>; }
  /// No memory holds the conjugate that this would need.
  [[nodiscard]] bool cannot_conjugate() const {
    return is_complex<T> && (input == Layout::rows) != (output == Layout::rows);
  }

  /// With a zero factor, an operand must not be read.
  static GuardedMatrix<T> unless_unread(T factor, GuardedMatrix<T> x) {
    if (factor == T(0)) x.fill([](Index, Index) { return NAN; });
    return x;
  }

  static void multiply_from(Side side, Op op, T factor, MatrixView<T> a, MatrixView<T> x, T kept,
                            MatrixView<T> c) {
    side == Side::left ? lapack::gemm(op, Op::none, factor, a, x, kept, c)
                       : lapack::gemm(Op::none, op, factor, x, a, kept, c);
  }

  void general(Op op_a, Op op_b) const {
    const auto [a_rows, a_columns] = under(op_a, m, 37);
    const auto [b_rows, b_columns] = under(op_b, 37, n);
    const GuardedMatrix<T> a(a_rows, a_columns, 1);
    const GuardedMatrix<T> b(b_rows, b_columns, 2);
    const GuardedMatrix<T> expected(m, n, 3);
    const LaidOut<T> x(input, unless_unread(alpha, a));
    const LaidOut<T> y(output, b);
    const LaidOut<T> c(output, unless_unread(beta, expected));
    if (cannot_conjugate() && op_a == Op::conjugate_transpose) {
      EXPECT_THROW(gemm(op_a, op_b, alpha, x.operand(), y.operand(), beta, c.operand()),
                   std::invalid_argument);
      return;
    }
    gemm(op_a, op_b, alpha, x.operand(), y.operand(), beta, c.operand(), options);
    lapack::gemm<T>(op_a, op_b, alpha, a, b, beta, expected);
    EXPECT_LE(distance<T>(c.result(), expected), tolerance() + 150 * epsilon<T>);
  }

  void symmetric(Side side, Uplo uplo, bool hermitian) const {
    const GuardedMatrix<T> a = random_symmetric<T>(side == Side::left ? m : n, hermitian);
    const GuardedMatrix<T> b(m, n, 2);
    const GuardedMatrix<T> expected(m, n, 3);
    const LaidOut<T> x(input, unless_unread(alpha, only(uplo, a)));
    const LaidOut<T> y(output, b);
    const LaidOut<T> c(output, unless_unread(beta, expected));
    (hermitian ? hemm<T> : symm<T>)(side, uplo, alpha, x.operand(), y.operand(), beta, c.operand(),
                                    options);
    multiply_from(side, Op::none, alpha, a, b, beta, expected);
    EXPECT_LE(distance<T>(c.result(), expected), tolerance());
  }

  void rank_update(Uplo uplo, bool transposed, bool hermitian, bool pair) const {
    const Op mirror = hermitian ? Op::conjugate_transpose : Op::transpose;
    const auto [op, other] = transposed ? std::pair(mirror, Op::none) : std::pair(Op::none, mirror);
    const auto [rows, columns] = under(op, m, n);
    const T factor = hermitian && !pair ? std::real(alpha) : alpha;
    const T kept = hermitian ? std::real(beta) : beta;
    const GuardedMatrix<T> a(rows, columns, 1);
    const GuardedMatrix<T> b(rows, columns, 2);
    const GuardedMatrix<T> expected = random_symmetric<T>(m, hermitian);
    const LaidOut<T> x(input, unless_unread(factor, a));
    const LaidOut<T> y(input, b);
    const LaidOut<T> c(output, unless_unread(kept, only(uplo, expected)));
    if (pair && hermitian)
      her2k(uplo, op, factor, x.operand(), y.operand(), std::real(kept), c.operand(), options);
    if (pair && !hermitian)
      syr2k(uplo, op, factor, x.operand(), y.operand(), kept, c.operand(), options);
    if (!pair && hermitian)
      herk(uplo, op, std::real(factor), x.operand(), std::real(kept), c.operand(), options);
    if (!pair && !hermitian) syrk(uplo, op, factor, x.operand(), kept, c.operand(), options);
    lapack::gemm<T>(op, other, factor, a, pair ? b : a, kept, expected);
    if (pair) lapack::gemm<T>(op, other, hermitian ? conjugate(factor) : factor, b, a, 1, expected);
    expect_triangle(uplo, c.result(), expected, tolerance());
  }

  void triangular(Triangle t) const {
    const Index order = t.side == Side::left ? m : n;
    const GuardedMatrix<T> noise(order, order, 1);
    const GuardedMatrix<T> b(m, n, 2);
    const GuardedMatrix<T> expected(m, n);
    const GuardedMatrix<T> back(m, n);
    GuardedMatrix<T> a(order, order);
    a.fill([&](Index i, Index j) {
      if (i == j) return t.diag == Diag::unit ? T(1) : noise(i, i) + T(3);
      return holds(t.uplo, i, j) ? noise(i, j) / Real<T>(order) : T(0);
    });
    const LaidOut<T> x(input, unless_unread(alpha, only(t.uplo, a, t.diag)));
    const LaidOut<T> product(output, b);
    const LaidOut<T> solution(output, b);
    trmm(t.side, t.uplo, t.op, t.diag, alpha, x.operand(), product.operand(), options);
    trsm(t.side, t.uplo, t.op, t.diag, alpha, x.operand(), solution.operand(), options);
    multiply_from(t.side, t.op, alpha, a, b, 0, expected);
    EXPECT_LE(distance<T>(product.result(), expected), tolerance());
    multiply_from(t.side, t.op, 1, a, solution.result(), 0, back);
    EXPECT_LE(largest(m, n, [&](Index i, Index j) { return back(i, j) - alpha * b(i, j); }),
              tolerance());
  }

  void all() const {
    SCOPED_TRACE(testing::Message() << m << " x " << n << ", layouts " << int(input) << int(output)
                                    << ", alpha " << alpha << ", beta " << beta);
    constexpr std::array ops{Op::none, Op::transpose, Op::conjugate_transpose};
    for (const Op op_a : ops)
      for (const Op op_b : ops) general(op_a, op_b);
    for (int flags = 0; flags < 8; ++flags) {
      SCOPED_TRACE(flags);
      const auto [side, uplo, third] = std::tuple(Side(flags % 2), Uplo(flags / 2 % 2), flags >= 4);
      if (!third || !cannot_conjugate()) {
        symmetric(side, uplo, third);
        for (const bool pair : {false, true}) rank_update(uplo, side == Side::right, third, pair);
      }
      for (const Op op : ops)
        if (op != Op::conjugate_transpose || !cannot_conjugate())
          triangular({side, uplo, op, Diag(third)});
    }
  }

  static void every_form(Placement placement) {
    constexpr Layout columns = Layout::columns;
    for (const auto& [m, n] : {std::pair(70, 45), {33, 1}, {1, 40}, {0, 3}, {3, 0}})
      Level3Trial{options_for(placement, 16), m, n, columns, columns}.all();
    // Past a leaf of the GPU's solves.
    Level3Trial{options_for(placement), 141, 131, columns, columns}.all();
  }

  static void subnormal_diagonal(Placement placement) {
    const Real<T> tiny = std::numeric_limits<Real<T>>::denorm_min() * 1024;
    GuardedMatrix<T> a(3, 3);
    a.fill([&](Index i, Index j) { return complex_if_possible<T>(1 + i, j) * tiny; });
    GuardedMatrix<T> x(3, 3);
    x.fill([](Index i, Index j) { return complex_if_possible<T>(i - 2 * j, 1); });
    for (const Side side : {Side::left, Side::right})
      for (const Uplo uplo : {Uplo::lower, Uplo::upper})
        for (const Op op : {Op::none, Op::transpose, Op::conjugate_transpose}) {
          const GuardedMatrix<T> b = x;
          trmm(side, uplo, op, Diag::non_unit, 0.5, a.view(), b.view());
          trsm(side, uplo, op, Diag::non_unit, 2, a.view(), b.view(), options_for(placement));
          EXPECT_LT(largest(3, 3, [&](Index i, Index j) { return b(i, j) - x(i, j); }),
                    64 * epsilon<T>);
        }
  }

  static void zero_factors(Placement placement) {
    Level3Trial trial{options_for(placement, 16), 40, 20, Layout::columns, Layout::columns};
    trial.beta = 0;
    trial.all();
    std::tie(trial.alpha, trial.beta) = std::pair(T(0), T(2));
    trial.all();
  }

  static void every_layout(Placement placement) {
    using enum Layout;
    for (const auto& [input, output] : {std::pair(rows, rows),
                                        {rows, columns},
                                        {columns, rows},
                                        {resident, resident},
                                        {resident, columns},
                                        {rows, resident}})
      Level3Trial{options_for(placement, 16), 35, 20, input, output}.all();
  }
};

template <class C>
using Level3 = PlacedTest<C>;
TYPED_TEST_SUITE(Level3, AllCases, CaseName);

TYPED_TEST(Level3, TakesEveryForm) {
  Level3Trial<typename TypeParam::Type>::every_form(TypeParam::placement);
}
TYPED_TEST(Level3, ReadsNothingThatAZeroMultiplies) {
  Level3Trial<typename TypeParam::Type>::zero_factors(TypeParam::placement);
}
TYPED_TEST(Level3, DividesByASubnormalDiagonal) {
  Level3Trial<typename TypeParam::Type>::subnormal_diagonal(TypeParam::placement);
}
TYPED_TEST(Level3, TakesEveryLayout) {
  Level3Trial<typename TypeParam::Type>::every_layout(TypeParam::placement);
}

TEST(Level3Direct, TakesEveryForm) {
  Level3Trial<float>::every_form(Placement::direct);
  Level3Trial<std::complex<double>>::every_form(Placement::direct);
  Level3Trial<std::complex<float>>::every_layout(Placement::direct);
}

TEST(Cores, ShareAShortProductInAnyNumber) {
  Level3Trial<std::complex<float>> trial{options_for(Placement::cpu), 117, 77, Layout::columns,
                                         Layout::columns};
  trial.options.cpus = 7;
  trial.all();
  trial.options.cpus = 3;
  trial.beta = 0;
  trial.all();
}

TEST(RandomCases, OfLevel3MatchBlas) {
  for_random_cases(6, [](RandomCase& drawn) {
    const auto check = [&]<Scalar T>(T) {
      Level3Trial<T>{drawn.options, drawn.sizes.m, drawn.sizes.n, Layout(drawn.below(3)),
                     Layout(drawn.below(3))}
          .all();
    };
    drawn.below(2) == 0 ? check(0.0) : check(std::complex<float>());
  });
}

TEST(Level3Gpu, StreamsWhatDoesNotFit) {
  if (!has_gpu()) GTEST_SKIP() << "needs a GPU";
  Options options = options_for(Placement::gpu, 16);
  options.gpu_memory = 64 * 1024;
  for (const Layout layout : {Layout::columns, Layout::resident})
    Level3Trial<double>{options, 90, 70, layout, layout}.all();
}

}  // namespace
}  // namespace tessera::test
