/// Every rank runs each test, on the grid that the argument names. The oracle is one process.
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <random>
#include <tessera/mpi.hpp>
#include <tessera/tessera.hpp>
#include <thread>

#include "codelets/forms.hpp"
#include "tests/mpi/twins.hpp"

namespace tessera::test {
namespace {

using testing::HasSubstr;

int ranks() { return grid->rows() * grid->columns(); }
bool is_last_rank() { return (grid->row() + 1) * (grid->column() + 1) == ranks(); }

const Options& direct() {
  static const Options options = [] {
    Options options = default_options();
    options.placement = Placement::direct;
    return options;
  }();
  return options;
}

/// On the GPUs if there are any, which small problems would never reach by themselves.
Options placed() {
  Options options = default_options();
  if (options.placement == Placement::automatic && !start().gpus.empty())
    options.placement = Placement::gpu;
  return options;
}

template <class T>
class Spread : public testing::Test {};
using Scalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(Spread, Scalars, );

constexpr std::array ops{Op::none, Op::transpose, Op::conjugate_transpose};

TYPED_TEST(Spread, GemmIsThatOfOneProcess) {
  using T = TypeParam;
  for (const auto [m, n, k, block] : {std::array<Index, 4>{37, 29, 45, 8},
                                      {5, 7, 3, 16},
                                      {50, 2, 41, 8},
                                      {9, 20, 0, 4},
                                      {0, 3, 3, 2}})
    for (int form = 0; form < 9; form += m == 37 ? 1 : 2) {
      const auto [op_a, op_b] = std::pair(ops[form % 3], ops[form / 3]);
      SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k << ", form " << form);
      Twins<T> a(under(op_a, m, k), block);
      Twins<T> b(under(op_b, k, n), block);
      Twins<T> c({m, n}, block);
      const T beta = form % 4 == 0 ? 0 : -2;
      if (beta == T(0)) c.fill(NAN);
      gemm(op_a, op_b, 3, a.whole, b.whole, beta, c.whole, direct());
      mpi::gemm(op_a, op_b, 3, a.spread, b.spread, beta, c.spread, placed());
      c.expect_same(20);
      a.expect_same(0);
    }
}

TEST(SpreadGemm, TakesOneMatrixTwiceAndReadsNothingThatZeroMultiplies) {
  Twins<double> a({30, 30}, 8);
  Twins<double> c({30, 30}, 8);
  for (const double alpha : {1, 0}) {
    if (alpha == 0) a.fill(NAN);
    gemm(Op::none, Op::transpose, alpha, a.whole, a.whole, 2, c.whole, direct());
    mpi::gemm(Op::none, Op::transpose, alpha, a.spread, a.spread, 2, c.spread, placed());
    c.expect_same(20);
  }
}

TEST(SpreadGemm, ReachesPastTwoToThe32Elements) {
  constexpr Index n = 6;
  constexpr Index ld = (Index{1} << 32) + 5;
  constexpr std::size_t bytes = n * ld * sizeof(double);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) GTEST_SKIP() << "needs 192 GiB of address space";
  mpi::Matrix<double> far(*grid, n, n, 2, static_cast<double*>(memory), ld);
  Twins<double> a({n, n}, 2);
  Twins<double> c({n, n}, 2);
  std::vector<double> square(n * n);
  gemm(Op::none, Op::none, 1, a.whole, a.whole, 0, MatrixView(square.data(), n, n), direct());
  gemm(Op::none, Op::none, 1, MatrixView(square.data(), n, n), a.whole, 0, c.whole, direct());
  mpi::gemm(Op::none, Op::none, 1, a.spread, a.spread, 0, far, placed());
  mpi::gemm(Op::none, Op::none, 1, far, a.spread, 0, c.spread, placed());
  c.expect_same(20);
  munmap(memory, bytes);
}

template <Scalar T>
void expect_same_factors(Twins<T>& a, const Options& options = placed()) {
  std::vector<Index> expected(std::min(a.whole.rows, a.whole.columns));
  std::vector<Index> ipiv(expected.size());
  const Index info = getrf(a.whole, expected, direct())->info;
  EXPECT_EQ(mpi::getrf(a.spread, ipiv, options).info, info);
  EXPECT_EQ(ipiv, expected);
  a.expect_same(500);
}

TYPED_TEST(Spread, LuHasTheFactorsAndPivotsOfOneProcess) {
  for (const auto [m, n, block] : {std::array<Index, 3>{61, 61, 8},
                                   {70, 27, 8},
                                   {27, 70, 8},
                                   {5, 5, 16},
                                   {9, 9, 1},
                                   {0, 4, 2}}) {
    SCOPED_TRACE(testing::Message() << m << " x " << n << " in blocks of " << block);
    Twins<TypeParam> a({m, n}, block);
    expect_same_factors(a);
  }
}

TYPED_TEST(Spread, SolvesAreThoseOfOneProcess) {
  for (const Index columns : {1, 19}) {
    Twins<TypeParam> a({43, 43}, 8);
    Twins<TypeParam> b({43, columns}, 8);
    std::vector<Index> ipiv(43);
    gesv(a.whole, ipiv, b.whole, direct());
    EXPECT_EQ(mpi::gesv(a.spread, ipiv, b.spread, placed()).info, 0);
    b.expect_same(5000);
    a.deal();
    for (const Op op : ops) {
      b.deal();
      getrs(op, a.whole, ipiv, b.whole, direct());
      mpi::getrs(op, a.spread, ipiv, b.spread, placed());
      b.expect_same(500);
    }
  }
}

TEST(SpreadLu, IsRightWhenColumnsShareTheirWorkspaces) {
  Twins<double> a({45, 211}, 4);
  expect_same_factors(a);
}

TEST(SpreadLu, HasRandomShapesRight) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 12; ++trial) {
    const Index block = 1 + random() % 130;
    Twins<double> a({1 + random() % (7 * block), 1 + random() % (7 * block)}, block);
    SCOPED_TRACE(trial);
    a.whole(0, 0) = 0;
    a.deal();
    std::vector<Index> expected(std::min(a.whole.rows, a.whole.columns));
    std::vector<Index> ipiv(expected.size());
    getrf(a.whole, expected, direct());
    mpi::getrf(a.spread, ipiv, placed());
    EXPECT_EQ(ipiv, expected);
    a.expect_same(1e5);
  }
}

TEST(SpreadLu, TellsEveryRankOfASingularMatrixAndLeavesB) {
  Twins<double> ones({3, 3}, 1);
  ones.fill(1);
  expect_same_factors(ones);

  Twins<double> a({40, 40}, 8);
  Twins<double> b({40, 2}, 8);
  for (const Index column : {28, 35}) std::fill_n(&a.whole(0, column), 40, 0);
  a.deal();
  std::vector<Index> ipiv(40);
  EXPECT_EQ(mpi::gesv(a.spread, ipiv, b.spread, placed()).info, 29);
  b.expect_same(0);
  getrf(a.whole, ipiv, direct());
  a.expect_same(500);
}

TEST(SpreadLu, KeepsPivotsInRangeBesideNanAndInfinity) {
  for (const double poison : {NAN, INFINITY}) {
    Twins<double> a({40, 40}, 8);
    a.whole(35, 12) = poison;
    a.deal();
    std::vector<Index> ipiv(40);
    mpi::getrf(a.spread, ipiv, placed());
    for (Index i = 0; i < 40; ++i) EXPECT_TRUE(ipiv[i] > i && ipiv[i] <= 40) << i;
  }
}

TEST(SpreadLu, GivesATieToTheFirstRowOfAnyRank) {
  Twins<double> wilkinson({40, 40}, 4);
  for (Index j = 0; j < 40; ++j)
    for (Index i = 0; i < 40; ++i) wilkinson.whole(i, j) = i == j || j == 39 ? 1 : -int{i > j};
  wilkinson.deal();
  expect_same_factors(wilkinson);
}

TEST(SpreadLu, StreamsOrTakesTheCoresWithLittleGpuMemory) {
  if (start().gpus.empty()) GTEST_SKIP() << "needs a GPU";
  for (const Index bytes : {150'000, 1000}) {
    Options options = placed();
    options.gpu_memory = bytes;
    Twins<double> a({160, 160}, 4);
    expect_same_factors(a, options);
  }
}

double bytes_sent(const Report& report) {
  double bytes = report.bytes_sent;
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return bytes;
}

TEST(SpreadMessages, StayNearTheVolumeOfThe2dAlgorithms) {
  constexpr Index n = 1536;
  constexpr double bytes = sizeof(float) * n * n;
  const double p = grid->rows();
  const double q = grid->columns();
  Twins<float> a({n, n}, 128);
  mpi::Matrix<float> c(*grid, n, n, 128);
  EXPECT_EQ(bytes_sent(mpi::gemm(Op::none, Op::none, 1, a.spread, a.spread, 0, c, placed())),
            (p + q - 2) * bytes);
  std::vector<Index> ipiv(n);
  EXPECT_LE(bytes_sent(mpi::getrf(a.spread, ipiv, placed())),
            1.5 * ((p + q - 2) / 2 + 2 * (p - 1) / p) * bytes);
}

void expect_refusal(const std::function<void()>& call, const std::string& message) {
  EXPECT_THAT(call, testing::ThrowsMessage<std::invalid_argument>(HasSubstr(message)));
}

TEST(SpreadArguments, ThatAreBadOnOneRankAreRefusedOnAll) {
  Twins<double> a({24, 24}, 4);
  Twins<double> b({24, 24}, 4);
  std::vector<Index> ipiv(24, 24);
  const MatrixView<double> local = a.spread.local();
  mpi::Matrix<double> cramped(*grid, 24, 24, 4, local.data, is_last_rank() ? 1 : local.ld);
  expect_refusal([&] { mpi::getrf(cramped, ipiv); }, "a has a leading dimension of 1");
  expect_refusal([&] { mpi::getrf(a.spread, std::span(ipiv).first(is_last_rank() ? 3 : 24)); },
                 "ipiv has 3 elements");
  expect_refusal([&] { mpi::gesv(a.spread, ipiv, a.spread); }, "b overlaps a");
  Options options = default_options();
  if (is_last_rank()) options.trace = "/no/such/folder/trace";
  expect_refusal([&] { mpi::getrf(a.spread, ipiv, options); }, "trace: cannot write");

  mpi::Matrix<double> other_blocks(*grid, 24, 1, 8);
  mpi::Matrix<double> no_blocks(*grid, 24, 24, 0);
  mpi::Matrix<double> shorter(*grid, 23, 1, 4);
  mpi::Matrix<double> elsewhere(mpi::Grid(MPI_COMM_WORLD), 24, 1, 4);
  expect_refusal([&] { mpi::gesv(a.spread, ipiv, other_blocks); }, "b must have the block size");
  expect_refusal([&] { mpi::getrf(no_blocks, ipiv); }, "a must have blocks of 1 to");
  expect_refusal([&] { mpi::gesv(a.spread, ipiv, shorter); }, "b is 23 x 1, but must be 24 x 1");
  expect_refusal([&] { mpi::gesv(a.spread, ipiv, elsewhere); }, "the same grid");
  expect_refusal([] { mpi::Grid(MPI_COMM_WORLD, 7, 1); }, "a 7 x 1 grid does not match");

  if (ranks() > 1) {
    mpi::Matrix<double> uneven(*grid, is_last_rank() ? 20 : 24, 24, 4);
    expect_refusal([&] { mpi::getrf(uneven, ipiv); }, "a differs between ranks");
    if (is_last_rank()) ipiv[0] = 1;
    expect_refusal([&] { mpi::getrs(Op::none, a.spread, ipiv, b.spread); }, "ipiv differs");
    expect_refusal(
        [&] { is_last_rank() ? mpi::getrf(a.spread, ipiv) : mpi::gesv(a.spread, ipiv, b.spread); },
        "the routine differs");
  }
  a.expect_same(0);
  b.expect_same(0);
}

TEST(SpreadArguments, ThatMakeTooManyBlocksAreRefusedOnAll) {
  mpi::Matrix<double> a(*grid, 30'000 * grid->rows(), 10 * grid->columns(), 1);
  std::vector<Index> ipiv(10 * grid->columns());
  expect_refusal([&] { mpi::getrf(a, ipiv); }, "the limit is 250000");
}

TEST(SpreadFailures, OnOneRankReachAllAndHangNone) {
  // Blocks this small keep the call going until its progress is shown.
  Twins<double> a({400, 400}, 4);
  std::vector<Index> ipiv(400);
  Options options = placed();
  bool has_thrown = false;
  if (is_last_rank())
    options.progress = [&](double) {
      has_thrown = true;
      throw std::runtime_error("stop");
    };
  std::string message;
  try {
    mpi::getrf(a.spread, ipiv, options);
  } catch (const std::runtime_error& error) {
    message = error.what();
  }
  MPI_Bcast(&has_thrown, 1, MPI_CXX_BOOL, ranks() - 1, MPI_COMM_WORLD);
  EXPECT_EQ(message.starts_with("stop"), has_thrown);

  Twins<double> next({20, 20}, 4);
  expect_same_factors(next);
}

TEST(SpreadCalls, RunBesideAnotherThreadsResidentMatrices) {
  const std::jthread other([](const std::stop_token& stop) {
    const Matrix<double> factor(300, 300);
    Matrix<double> product(300, 300);
    while (!stop.stop_requested()) gemm(Op::none, Op::none, 1, factor, factor, 1, product).get();
  });
  for (int call = 0; call < 3; ++call) {
    Twins<double> a({20, 20}, 4);
    expect_same_factors(a);
  }
}

TEST(SpreadCalls, FromTwoThreadsAtOnceEndOrAreRefusedOnAllRanks) {
  const auto make_calls = [](const mpi::Grid& own) {
    const mpi::Matrix<double> zeros(own, 20, 20, 4);
    mpi::Matrix<double> c(own, 20, 20, 4);
    for (int call = 0; call < 5; ++call) {
      int refusals = 0;
      try {
        mpi::gemm(Op::none, Op::none, 1, zeros, zeros, 0, c);
      } catch (const std::invalid_argument& error) {
        EXPECT_THAT(error.what(), HasSubstr("already in a call"));
        refusals = 1;
      }
      MPI_Allreduce(MPI_IN_PLACE, &refusals, 1, MPI_INT, MPI_SUM, own.communicator());
      EXPECT_THAT(refusals, testing::AnyOf(0, ranks()));
    }
  };
  const mpi::Grid second(MPI_COMM_WORLD);
  const std::jthread other(make_calls, second);
  make_calls(*grid);
}

TEST(SpreadGrids, WorkOnPartsOfTheWorld) {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, grid->row(), -grid->column(), &part);
  const mpi::Grid whole = std::exchange(*grid, mpi::Grid(part));
  MPI_Comm_free(&part);
  Twins<double> a({30, 30}, 4);
  expect_same_factors(a);
  grid = whole;
}

}  // namespace
}  // namespace tessera::test

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  int threads = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &threads);
  int rows = 0;
  int columns = 0;
  if (argc > 1) std::sscanf(argv[1], "%dx%d", &rows, &columns);
  tessera::test::grid.emplace(MPI_COMM_WORLD, rows, columns);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
