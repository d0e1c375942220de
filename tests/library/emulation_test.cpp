#include <cfloat>
#include <random>

#include "codelets/forms.hpp"
#include "tests/library/oracles.hpp"
#include "tests/library/placed_test.hpp"

namespace tessera::test {
namespace {

#ifdef __SIZEOF_FLOAT128__
__extension__ using Quad = __float128;
#else
using Quad = long double;
#endif

/// One real number of a row of a, or of a column of b.
using Rule = std::function<double(Index line, Index term)>;

std::mt19937_64 generator;

double uniform(Index, Index) { return std::uniform_real_distribution(-1.0, 1.0)(generator); }
double normal(Index, Index) { return std::normal_distribution()(generator); }
double positive(Index, Index) { return std::uniform_real_distribution(0.0, 1.0)(generator); }
double integer(Index, Index) { return std::uniform_int_distribution(-999, 999)(generator); }

Rule times(const Rule& one, const Rule& other) {
  return [=](Index line, Index term) { return one(line, term) * other(line, term); };
}
Rule scaled(double factor) {
  return [=](Index line, Index term) { return factor * uniform(line, term); };
}
Rule graded(double per_line, double per_term) {
  return [=](Index line, Index term) {
    return std::exp2(per_line * line + per_term * term) * uniform(line, term);
  };
}
Rule with_one(double value) {
  return
      [=](Index line, Index term) { return line == 2 && term == 7 ? value : uniform(line, term); };
}
double one_in_twenty(Index line, Index term) { return positive(line, term) < 0.05; }
double staircase(Index line, Index term) { return term <= 150 * line; }
/// Neighbouring terms of these two cancel in all but their last digits.
double steady(Index line, Index term) { return 2 + std::sin(line + (term >> 1)); }
double alternating(Index line, Index term) {
  return (term % 2 == 0 ? 1 : -1) * steady(line, term) + 1e-13 * uniform(line, term);
}

template <Scalar T>
struct Dense {
  /// With its lines along the rows or the columns.
  Dense(Index lines, Index terms, bool lines_are_rows, const Rule& rule)
      : values(lines * terms),
        view(values.data(), lines_are_rows ? lines : terms, lines_are_rows ? terms : lines) {
    for (Index line = 0; line < lines; ++line)
      for (Index term = 0; term < terms; ++term) {
        T& x = lines_are_rows ? view(line, term) : view(term, line);
        x = rule(line, term);
        if constexpr (is_complex<T>) x.imag(rule(line, term));
      }
  }

  std::vector<T> values;
  MatrixView<T> view;
};

/// Of one entry of a b, in units of roundoff in that entry of |a| |b|.
template <Scalar T>
double error_of(T computed, MatrixView<T> a, MatrixView<T> b, Index i, Index j) {
  Quad real = -std::real(computed);
  Quad imaginary = -std::imag(computed);
  Quad size = DBL_MIN;
  for (Index l = 0; l < a.columns; ++l) {
    const std::complex<double> x = a(i, l);
    const std::complex<double> y = b(l, j);
    real += Quad(x.real()) * y.real() - Quad(x.imag()) * y.imag();
    imaginary += Quad(x.real()) * y.imag() + Quad(x.imag()) * y.real();
    size += Quad(std::abs(x)) * std::abs(y);
  }
  return std::hypot(double(real / size), double(imaginary / size)) / (DBL_EPSILON / 2);
}

template <class C>
class Emulated : public PlacedTest<C> {
 protected:
  using T = typename C::Type;
  static constexpr Index depth = 2000;

  static Options options(Index tile, Emulation emulation = Emulation::always) {
    Options options = options_for(C::placement, tile);
    options.emulation = emulation;
    return options;
  }

  struct Trial {
    Trial(Sizes sizes, const Rule& left, const Rule& right)
        : a(sizes.m, sizes.k, true, left), b(sizes.n, sizes.k, false, right) {}

    Dense<T> product(const Options& options) {
      Dense<T> c(a.view.rows, b.view.columns, true, [](Index, Index) { return NAN; });
      report = gemm(Op::none, Op::none, 1, a.view, b.view, 0, c.view, options);
      return c;
    }

    Dense<T> a;
    Dense<T> b;
    Report report;
  };

  static void expect_accurate(const char* name, const Rule& left, const Rule& right,
                              bool is_emulated) {
    SCOPED_TRACE(name);
    Trial trial({7, 6, depth}, left, right);
    const Dense<T> c = trial.product(options(700));
    const double flops = precision<T>.flops_per_fma * 7 * 6 * depth;
    EXPECT_EQ(trial.report.emulated_flops, is_emulated ? flops : 0);
    EXPECT_EQ(trial.report.rejected_flops, is_emulated ? 0 : flops);
    for (Index ij = 0; ij < 7 * 6; ++ij)
      EXPECT_LE(error_of(c.values[ij], trial.a.view, trial.b.view, ij % 7, ij / 7), depth);
  }

  /// Integers leave no rounding to excuse a difference.
  static Report expect_exact(Op op_a, Op op_b, Sizes sizes, T beta, const Options& options) {
    const Dense<T> a(sizes.m, sizes.k, op_a == Op::none, integer);
    const Dense<T> b(sizes.n, sizes.k, op_b != Op::none, integer);
    Dense<T> c(sizes.m, sizes.n, true, integer);
    std::vector<T> expected = c.values;
    T alpha = -3;
    if constexpr (is_complex<T>) alpha.imag(2);
    gemm(op_a, op_b, alpha, a.view, b.view, beta, MatrixView<T>(expected.data(), sizes.m, sizes.n),
         options_for(Placement::direct));
    Report report = gemm(op_a, op_b, alpha, a.view, b.view, beta, c.view, options);
    EXPECT_TRUE(c.values == expected);
    EXPECT_EQ(report.emulated_flops, precision<T>.flops_per_fma * sizes.m * sizes.n * sizes.k);
    return report;
  }
};

using DoubleCases =
    testing::Types<Case<double, Placement::cpu>, Case<std::complex<double>, Placement::cpu>,
                   Case<double, Placement::gpu>, Case<std::complex<double>, Placement::gpu>>;
TYPED_TEST_SUITE(Emulated, DoubleCases, CaseName);

TYPED_TEST(Emulated, TakesEvenDataAndMeetsTheNativeBound) {
  this->expect_accurate("uniform", uniform, uniform, true);
  this->expect_accurate("normal", normal, normal, true);
  this->expect_accurate("positive", positive, positive, true);
  this->expect_accurate("integer", integer, integer, true);
  this->expect_accurate("sparse integers", times(integer, one_in_twenty), integer, true);
  this->expect_accurate("graded lines", graded(70, 0), graded(-70, 0), true);
  this->expect_accurate("cancelling", steady, alternating, true);
  this->expect_accurate("huge by tiny", scaled(1e300), scaled(1e-300), true);
  this->expect_accurate("huge", scaled(1e300), uniform, true);
  this->expect_accurate("tiny", uniform, scaled(1e-300), true);
  this->expect_accurate("underflowing", scaled(1e-300), scaled(1e-300), true);
}

TYPED_TEST(Emulated, LeavesUnevenDataToNativeArithmetic) {
  this->expect_accurate("graded", graded(0, 0.05), uniform, false);
  this->expect_accurate("oppositely graded", graded(0, 0.05), graded(0, -0.05), false);
  this->expect_accurate("sparse", uniform, times(uniform, one_in_twenty), false);
  this->expect_accurate("triangular", times(uniform, staircase), uniform, false);
  this->expect_accurate("a spike", with_one(1e9), uniform, false);
  this->expect_accurate("a subnormal", uniform, with_one(DBL_MIN / 8), false);
  this->expect_accurate("subnormals", scaled(1e-310), scaled(1e300), false);
}

TYPED_TEST(Emulated, SpreadsInfAndNanAsNativeArithmeticDoes) {
  for (const double special : {INFINITY, -INFINITY, NAN}) {
    typename TestFixture::Trial trial({40, 5, 30}, with_one(special), integer);
    const auto native = trial.product(this->options(16, Emulation::never));
    EXPECT_EQ(trial.report.emulated_flops + trial.report.rejected_flops, 0);
    const auto guarded = trial.product(this->options(16));
    EXPECT_GT(trial.report.rejected_flops, 0);
    for (Index j = 0; j < 5; ++j) {
      const double expected = std::real(native.view(2, j));
      const double found = std::real(guarded.view(2, j));
      EXPECT_FALSE(std::isfinite(expected));
      EXPECT_TRUE(found == expected || (std::isnan(found) && std::isnan(expected)));
      EXPECT_TRUE(std::isfinite(std::abs(guarded.view(3, j))));
    }
  }
}

TYPED_TEST(Emulated, RejectsOnlyTheStripsAtFault) {
  typename TestFixture::Trial trial(
      {48, 5, 30}, times(integer, [](Index line, Index) { return line == 20 ? NAN : 1; }), integer);
  trial.product(this->options(16));
  EXPECT_EQ(trial.report.emulated_flops, 2 * trial.report.rejected_flops);
  EXPECT_GT(trial.report.emulated_flops, 0);
}

TYPED_TEST(Emulated, ErrsNoMoreThanTwiceAsMuchAsOneNativeProduct) {
  using T = typename TypeParam::Type;
  constexpr bool on_gpu = TypeParam::placement == Placement::gpu;
  // cuBLAS splits the sums of a small result, which planned emulation never has.
  constexpr Index side = on_gpu ? 2048 : 10;
  constexpr Index depth = on_gpu ? 8192 : 2048;
  for (const Rule rule : {uniform, normal, positive}) {
    typename TestFixture::Trial trial({side, side, depth}, rule, rule);
    const Dense<T> native = trial.product(this->options(depth, Emulation::never));
    const Dense<T> emulated = trial.product(this->options(2048));
    EXPECT_EQ(trial.report.rejected_flops, 0);
    double emulated_squares = 0;
    double native_squares = 0;
    for (Index sample = 0; sample < 100; ++sample) {
      const Index i = sample % 10 * side / 10;
      const Index j = sample / 10 * side / 10;
      // In cuBLAS's order, for a machine without it.
      T chain = 0;
      for (Index l = 0; l < depth; ++l) chain += trial.a.view(i, l) * trial.b.view(l, j);
      const auto square = [&](T x) {
        return std::pow(error_of(x, trial.a.view, trial.b.view, i, j), 2);
      };
      emulated_squares += square(emulated.view(i, j));
      native_squares += square(on_gpu ? native.view(i, j) : chain);
    }
    const double ratio = std::sqrt(emulated_squares / native_squares);
    EXPECT_LE(ratio, 2);
    std::printf("error beside native: %.2f\n", ratio);
  }
}

TYPED_TEST(Emulated, TakesEveryFormAndRaggedTiles) {
  for (const Op op_a : {Op::none, Op::transpose, Op::conjugate_transpose})
    for (const Op op_b : {Op::none, Op::transpose, Op::conjugate_transpose})
      this->expect_exact(op_a, op_b, {45, 23, 71}, static_cast<int>(op_a), this->options(19));
}

TYPED_TEST(Emulated, TakesSeveralBlocksAndStretches) {
  this->expect_exact(Op::none, Op::none, {70, 67, 6}, 2, this->options(4));
  this->expect_exact(Op::none, Op::transpose, {5, 3, 40'001}, 2, this->options(3000));
}

TYPED_TEST(Emulated, KeepsWithinAGpuMemoryLimit) {
  if (TypeParam::placement != Placement::gpu) GTEST_SKIP() << "is for GPUs";
  Options options = this->options(256);
  options.gpu_memory = 12 * MiB * Index{sizeof(typename TypeParam::Type)};
  const Report report = this->expect_exact(Op::none, Op::none, {1500, 1300, 4500}, 1, options);
  EXPECT_GT(report.all_gpus().bytes_received, 1.5 * *options.gpu_memory);
}

TYPED_TEST(Emulated, TakesResidentMatrices) {
  if (TypeParam::placement != Placement::gpu) GTEST_SKIP() << "is for GPUs";
  using T = typename TypeParam::Type;
  typename TestFixture::Trial trial({150, 130, 170}, integer, integer);
  const Dense<T> expected = trial.product(this->options(64, Emulation::never));
  Matrix<T> c(150, 130);
  const Report report = gemm(Op::none, Op::none, 1, Matrix<T>(trial.a.view),
                             Matrix<T>(trial.b.view), 0, c, this->options(64));
  EXPECT_GT(report.emulated_flops, 0);
  Dense<T> found(150, 130, true, integer);
  c.copy_to(found.view);
  EXPECT_TRUE(found.values == expected.values);
}

TYPED_TEST(Emulated, GathersTheUpdatesOfLu) {
  using Check = Oracle<typename TypeParam::Type>;
  // Large pivots keep U's rows alike.
  GuardedMatrix<typename TypeParam::Type> a(560, 530);
  for (Index j = 0; j < a.columns; ++j) a((j + 100) % a.rows, j) = 1000;
  EXPECT_GT(Check::getrf(a, this->options(64)).emulated_flops, 0);
  // The guard cannot vouch for such short stretches.
  for (const Sizes sizes : {Sizes{150, 150}, {200, 141}, {129, 190}})
    EXPECT_GT(Check::getrf(sizes, this->options(8)).rejected_flops, 0);
  EXPECT_GT(Check::gesv(100, 11, this->options(8)).rejected_flops, 0);
}

TYPED_TEST(Emulated, IsNotPlannedWhereItWouldLose) {
  typename TestFixture::Trial trial({300, 300, 4096}, integer, integer);
  Options options = options_for(TypeParam::placement);
  options.emulation = Emulation::automatic;
  trial.product(options);
  EXPECT_EQ(trial.report.emulated_flops + trial.report.rejected_flops, 0);
}

}  // namespace
}  // namespace tessera::test
