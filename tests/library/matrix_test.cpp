// Matrices that stay where they were last used.
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <latch>
#include <thread>

#include "tests/library/guarded_matrix.hpp"
#include "tests/library/lapack.hpp"
#include "tests/library/placed_test.hpp"

namespace tessera::test {
namespace {

template <class M>
constexpr bool is_output = std::convertible_to<M&, Operand<double>>;
static_assert(is_output<Matrix<double>> && !is_output<const Matrix<double>>);
static_assert(is_output<const MatrixView<double>>);
static_assert(std::convertible_to<const Matrix<Index>&, Pivots<const Index>> &&
              !std::convertible_to<const Matrix<Index>&, Pivots<Index>>);

/// x = (a b)^-1 r, with no wait in between.
struct Chain {
  static constexpr Index n = 150;

  std::array<Future, 3> start(const Options& first, const Options& second, const Options& third) {
    return {gemm(Op::none, Op::none, 1, a, b, 0, product, first), getrf(product, ipiv, second),
            getrs(Op::none, product, ipiv, x, third)};
  }

  Report expect_solved() {
    const GuardedMatrix<double> solution(n, 3);
    const GuardedMatrix<double> partial(n, 3);
    const GuardedMatrix<double> rest(n, 3, 3);
    Report report = x.copy_to(solution);
    lapack::gemm<double>(Op::none, Op::none, 1, host_b, solution, 0, partial);
    lapack::gemm<double>(Op::none, Op::none, -1, host_a, partial, 1, rest);
    EXPECT_LE(max_norm<double>(rest), 8 * n * n * epsilon<double> * max_norm<double>(solution));
    return report;
  }

  const GuardedMatrix<double> host_a{n, n, 1};
  const GuardedMatrix<double> host_b{n, n, 2};
  const GuardedMatrix<double> host_r{n, 3, 3};
  Matrix<double> a{host_a};
  Matrix<double> b{host_b};
  Matrix<double> x{host_r};
  Matrix<double> product{n, n};
  Matrix<Index> ipiv{n, 1};
};

std::vector<Placement> possible_placements() {
  using enum Placement;
  if (has_gpu()) return {automatic, hybrid, direct, cpu, gemm, update, gpu};
  return {automatic, direct, cpu};
}

TEST(Resident, ChainsAcrossAnyPlacementsAndTiles) {
  for (const Placement first : possible_placements())
    for (const Placement second : possible_placements()) {
      Chain chain;
      chain.start(options_for(first, 32), options_for(second),
                  options_for(first, first == second ? 50 : 32));
      chain.expect_solved();
    }
}

TEST(Resident, UploadsEachInputOnceAndBringsHomeWhatIsAskedFor) {
  if (start().gpus.size() != 1) GTEST_SKIP() << "needs exactly one GPU";
  Chain chain;
  const Options options = options_for(Placement::gpu, 32);
  Index uploaded = 0;
  for (const Future& call : chain.start(options, options, options)) {
    uploaded += call->all_gpus().bytes_received;
    EXPECT_EQ(call->cpu.bytes_received, 0);
  }
  EXPECT_EQ(uploaded, sizeof(double) * Chain::n * (2 * Chain::n + 3));
  EXPECT_EQ(chain.expect_solved().cpu.bytes_received, sizeof(double) * Chain::n * 3);
  EXPECT_EQ(chain.expect_solved().cpu.bytes_received, 0);
}

TEST(Resident, SurvivesARestartOfTheRuntime) {
  Chain chain;
  const Options before = options_for(has_gpu() ? Placement::gpu : Placement::cpu, 32);
  Options after = before;
  after.cpus = 3;
  chain.start(before, after, before);
  start(after);
  chain.expect_solved();
}

TEST(Resident, CallsReturnAtOnceAndWaitOnlyForTheirOwnMatrices) {
  Options options = options_for(Placement::cpu);
  options.cpus = 3;
  std::latch gate(1);
  std::atomic<bool> is_over = false;
  const TileKernel<double> blocked{"blocked", [&](Corner, MatrixView<double> tile) {
                                     gate.wait();
                                     tile(0, 0) = 4;
                                     is_over = true;
                                   }};
  {
    Matrix<double> held(1, 1);
    Matrix<double> idle(1, 1);
    const Future first = for_each_tile(blocked, options, writes(held));
    const Future second = potrf(Uplo::lower, held, options);
    Chain other;
    std::jthread([&] {
      other.start(options, options, options);
      other.expect_solved();
    }).join();
    EXPECT_FALSE(first.ready() || second.ready());
    gate.count_down();
    held.read([](MatrixView<const double> m) { EXPECT_EQ(m(0, 0), 2); });
    EXPECT_TRUE(second.ready());

    is_over = false;
    for_each_tile(blocked, options, writes(idle));
  }
  EXPECT_TRUE(is_over) << "destruction did not wait";
}

TEST(Resident, FuturesCarryInfo) {
  GuardedMatrix<float> ones(40, 40);
  ones.fill([](Index, Index) { return 1; });
  Matrix<float> a(ones);
  Matrix<float> b(ones);
  Matrix<Index> ipiv(40, 1);
  EXPECT_EQ(gesv(a, ipiv, b, options_for(Placement::hybrid, 16))->info, 2);
  b.read([&](MatrixView<const float> m) { EXPECT_EQ(m(39, 39), 1); });
}

TEST(Resident, AFailureSpoilsWhatFollowsUntilItIsWrittenAnew) {
  const auto throws = testing::ThrowsMessage<std::runtime_error>(testing::StrEq("no fuel"));
  const TileKernel<double> failing{"failing", [](auto...) { throw std::runtime_error("no fuel"); }};
  Matrix<double> a(20, 20);
  Matrix<double> c(20, 20);
  const Future first = for_each_tile(failing, updates(a));
  const Future second = syrk(Uplo::lower, Op::none, 1, a, 0, c);
  EXPECT_THAT([&] { first.get(); }, throws);
  EXPECT_THAT([&] { second.get(); }, throws);
  EXPECT_THAT([&] { c.read([](auto) { ADD_FAILURE(); }); }, throws);
  for (Matrix<double>* matrix : {&a, &c}) matrix->assign(GuardedMatrix<double>(20, 20));
  EXPECT_NO_THROW(syrk(Uplo::lower, Op::none, 1, a, 0, c).get());
}

TEST(Resident, AWriteThatThrowsIsAFailure) {
  const auto throws = testing::ThrowsMessage<std::runtime_error>(testing::StrEq("no file"));
  Matrix<double> a(20, 20);
  const GuardedMatrix<double> c(20, 20);
  EXPECT_THAT([&] { a.write([](auto) { throw std::runtime_error("no file"); }); }, throws);
  EXPECT_THAT([&] { a.read([](auto) { ADD_FAILURE(); }); }, throws);
  EXPECT_THAT([&] { syrk(Uplo::lower, Op::none, 1, a, 0, c.view()); }, throws);
  EXPECT_TRUE(c.same_as(GuardedMatrix<double>(20, 20)));
  a.assign(c);
  EXPECT_NO_THROW(a.read([](auto) {}));
}

TEST(Resident, AFailureOfADirectCallSpoilsWhatFollowsToo) {
  const TileKernel<double> failing{"failing", [](auto...) { throw std::range_error("no fuel"); }};
  const Options direct = options_for(Placement::direct);
  Matrix<double> a(20, 20);
  Matrix<double> c(20, 20);
  EXPECT_THROW(for_each_tile(failing, direct, updates(a)), std::range_error);
  EXPECT_THROW(syrk(Uplo::lower, Op::none, 1, a, 0, c, direct), std::range_error);
  EXPECT_THROW(c.read([](auto) { ADD_FAILURE(); }), std::range_error);
}

TEST(Resident, AFailureLeavesWhatWasOnlyRead) {
  const TileKernel<const double> failing{"failing",
                                         [](auto...) { throw std::runtime_error("no"); }};
  const Matrix<double> a(20, 20);
  EXPECT_THROW(for_each_tile(failing, reads(a)).get(), std::runtime_error);
  a.read([](MatrixView<const double> m) { EXPECT_EQ(m(19, 19), 0); });
}

TEST(Resident, CannotBeChangedFromACallback) {
  Matrix<double> a(4, 4);
  Matrix<double> other(1, 1);
  potrf(Uplo::lower, a, options_for(Placement::cpu)).get();
  const TileKernel<double> meddling{"meddling", [&](auto...) { a.write([](auto) {}); }};
  EXPECT_THROW(for_each_tile(meddling, updates(other)).get(), std::runtime_error);
}

TEST(Resident, TakesVeryManyCalls) {
  Matrix<double> one(1, 1);
  Matrix<double> sum(1, 1);
  one.write([](MatrixView<double> m) { m(0, 0) = 1; });
  for (int i = 0; i < 3000; ++i) gemm(Op::none, Op::none, 1, one, one, 1, sum);
  sum.read([](MatrixView<const double> m) { EXPECT_EQ(m(0, 0), 3000); });
}

TEST(Resident, SeesWhatTheHostWrites) {
  const Options options = options_for(has_gpu() ? Placement::gpu : Placement::cpu);
  Matrix<double> a(1, 1);
  Matrix<double> c(1, 1);
  for (const double value : {2, 3}) {
    a.update([&](MatrixView<double> m) { m(0, 0) += value; });
    gemm(Op::none, Op::none, 1, a, a, 1, c, options);
  }
  const Matrix<double> moved = std::move(c);
  moved.read([](MatrixView<const double> m) { EXPECT_EQ(m(0, 0), 2 * 2 + 5 * 5); });
}

TEST(Resident, RefusesBadArguments) {
  Matrix<double> a(4, 4);
  Matrix<double> b(4, 1);
  Matrix<Index> zeros(4, 1);
  Matrix<Index> short_one(3, 1);
  EXPECT_THROW(gemm(Op::none, Op::none, 1, a, a, 0, a), std::invalid_argument);
  EXPECT_THROW(getrs(Op::none, a, zeros, b), std::invalid_argument);
  EXPECT_THROW(getrf(a, short_one), std::invalid_argument);
  EXPECT_THROW(a.copy_to(GuardedMatrix<double>(3, 4)), std::invalid_argument);
  EXPECT_THROW(Matrix<float>(-1, 1), std::invalid_argument);
}

TEST(Resident, MayBeSharedByThreads) {
  GuardedMatrix<double> ones(40, 40);
  ones.fill([](Index, Index) { return 1; });
  const Matrix<double> a(ones);
  Matrix<double> sum(40, 40);
  {
    std::vector<std::jthread> threads(6);
    for (auto& thread : threads)
      thread = std::jthread([&] {
        for (int i = 0; i < 20; ++i)
          gemm(Op::none, Op::none, 1, a, a, 1, sum, options_for(Placement::hybrid, 16));
      });
  }
  sum.read([](MatrixView<const double> m) {
    EXPECT_EQ(std::count(m.data, m.data + 1600, 6 * 20 * 40), 1600);
  });
}

TEST(Resident, IsReadableAfterAForkOnceHomeButCannotBeAwaited) {
  Chain chain;
  chain.start(default_options(), default_options(), default_options());
  chain.expect_solved();
  std::promise<Report> never;
  std::fflush(nullptr);
  const pid_t child = fork();
  chain.expect_solved();
  if (child == 0) {
    EXPECT_THROW(Future(never.get_future().share()).get(), std::runtime_error);
    std::exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace tessera::test
