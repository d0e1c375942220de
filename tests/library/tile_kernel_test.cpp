#include <thread>

#include "tests/library/oracles.hpp"
#include "tests/library/placed_test.hpp"

#ifdef WITH_CUDA
#include <cublas_v2.h>
#endif

namespace tessera::test {
namespace {

TileKernel<const double, double> copying_kernel() {
  TileKernel<const double, double> kernel{"copy", [](Corner, auto from, auto to) {
                                            for (Index j = 0; j < to.columns; ++j)
                                              std::copy_n(&from(0, j), to.rows, &to(0, j));
                                          }};
#ifdef WITH_CUDA
  kernel.cuda = [](cudaStream_t stream, Corner, auto from, auto to) {
    cudaMemcpy2DAsync(to.data, 8 * to.ld, from.data, 8 * from.ld, 8 * to.rows, to.columns,
                      cudaMemcpyDefault, stream);
  };
#endif
  return kernel;
}

TEST(TileKernels, SeeEachElementOnceAtItsPlace) {
  const TileKernel<const float, int> kernel{
      "mixed-types", [](Corner corner, auto weights, auto sums) {
        for (Index j = 0; j < sums.columns; ++j)
          for (Index i = 0; i < sums.rows; ++i)
            sums(i, j) += weights(i, j) * (corner.row + i + 100 * (corner.column + j));
      }};
  const std::vector<float> weights(50 * 33, 2);
  for (const Placement placement : {Placement::automatic, Placement::direct}) {
    std::vector<int> sums(50 * 33, 1);
    const Report report =
        for_each_tile(kernel, options_for(placement, 16), reads(MatrixView(weights.data(), 50, 33)),
                      updates(MatrixView(sums.data(), 50, 33)));
    EXPECT_EQ(report.cpu.tasks, placement == Placement::direct ? 0 : 4 * 3);
    for (int i = 0; i < 50 * 33; ++i) ASSERT_EQ(sums[i], 1 + 2 * (i % 50 + 100 * (i / 50)));
  }
}

TEST(TileKernels, ShowTheirProgress) {
  const TileKernel<int> kernel{
      "slow", [](auto...) { std::this_thread::sleep_for(std::chrono::milliseconds(10)); }};
  std::vector<int> cells(5000);
  Options options = options_for(Placement::cpu, 1);
  options.progress = [](double done) {
    if (done > 0) throw std::range_error("enough");
  };
  EXPECT_THROW(for_each_tile(kernel, options, updates(MatrixView(cells.data(), 50, 100))),
               std::range_error);
}

TEST(TileKernels, JoinTheGraphOnEveryDevice) {
  for (const Placement placement : {Placement::automatic, Placement::cpu, Placement::gpu}) {
    if (placement == Placement::gpu && !has_gpu()) continue;
    const Options options = options_for(placement, 16);
    GuardedMatrix<double> ones(40, 40);
    GuardedMatrix<double> result(40, 40);
    ones.fill([](Index, Index) { return 1; });
    Matrix<double> a(ones);
    Matrix<double> square(40, 40);
    Matrix<double> copy(40, 40);
    gemm(Op::none, Op::none, 1, a, a, 0, square, options);
    const Future copied = for_each_tile(copying_kernel(), options, reads(square), writes(copy));
    gemm(Op::none, Op::none, 1, copy, a, 0, result, options);
    EXPECT_EQ(largest(40, 40, [&](Index i, Index j) { return result(i, j) - 1600; }), 0);
    if (placement == Placement::automatic) continue;
    EXPECT_EQ(copied->cpu.tasks, placement == Placement::cpu ? 9 : 0);
  }
}

TEST(TileKernels, HaveTheirTimesLearned) {
  const GuardedMatrix<double> from(64, 64, 1);
  const GuardedMatrix<double> to(64, 64, 2);
  for_each_tile(copying_kernel(), options_for(Placement::cpu, 16), reads(from), writes(to));
  EXPECT_TRUE(to.same_as(from));
  const std::vector<Timing> timings = models().timings;
  EXPECT_TRUE(std::any_of(timings.begin(), timings.end(),
                          [](const Timing& t) { return t.operation == "duser-copy"; }));
}

TEST(TileKernels, MayCallRoutinesOnTheirTiles) {
  const TileKernel<double> factor{"nested", [](Corner, MatrixView<double> tile) {
                                    potrf(Uplo::lower, tile.block(0, 0, 1, 1),
                                          options_for(Placement::cpu, 1));
                                  }};
  std::vector<double> squares{4, 9, 16};
  for_each_tile(factor, options_for(Placement::cpu, 1), updates(MatrixView(squares.data(), 3, 1)));
  EXPECT_EQ(squares, (std::vector<double>{2, 3, 4}));
}

TEST(TileKernels, MayOutliveTheOtherOwnersOfAMatrix) {
  std::promise<void> dropped;
  const auto destroyed = std::make_shared<std::promise<void>>();
  std::shared_ptr<Matrix<double>> matrix(new Matrix<double>(40, 40), [destroyed](auto* last) {
    delete last;
    destroyed->set_value();
  });
  const Future call = for_each_tile(
      TileKernel<double>{"owner",
                         [matrix, go = dropped.get_future().share()](Corner, auto) { go.wait(); }},
      options_for(Placement::cpu, 16), updates(*matrix));
  matrix.reset();
  dropped.set_value();
  EXPECT_EQ(call->cpu.tasks, 9);
  EXPECT_EQ(destroyed->get_future().wait_for(std::chrono::seconds(30)), std::future_status::ready);
}

TEST(TileKernels, CannotWaitForACall) {
  std::promise<Report> never;
  const Future pending(never.get_future().share());
  const TileKernel<int> kernel{"waiter", [&](Corner, auto) { pending.get(); }};
  Matrix<int> matrix(1, 1);
  EXPECT_THROW(for_each_tile(kernel, writes(matrix)).get(), std::runtime_error);
}

TEST(TileKernels, GetAlignedElements) {
  struct alignas(128) Wide {
    double value;
  };
  Matrix<Wide> matrix(3, 3);
  const TileKernel<Wide> kernel{
      "wide", [](Corner, MatrixView<Wide> tile) {
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(tile.data) % alignof(Wide), 0);
      }};
  EXPECT_EQ(for_each_tile(kernel, options_for(Placement::cpu, 2), writes(matrix))->cpu.tasks, 4);
}

#ifdef WITH_CUDA
TEST(TileKernels, ThatCrashTheGpuGiveAnErrorAndLeaveTheCoresToWork) {
  if (!has_gpu()) GTEST_SKIP() << "needs a GPU";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto crash_and_go_on = [] {
    TileKernel<const double, double> kernel = copying_kernel();
    kernel.cuda = [](cudaStream_t stream, Corner, auto, auto) {
      cublasHandle_t handle = nullptr;
      cublasCreate(&handle);
      cublasSetStream(handle, stream);
      const double two = 2;
      cublasDscal(handle, 1, &two, nullptr, 1);
    };
    const Options on_gpu = options_for(Placement::gpu, 16);
    const GuardedMatrix<double> from(64, 64);
    const GuardedMatrix<double> to(64, 64);
    Matrix<double> kept(from);
    Matrix<double> lost(64, 64);
    gemm(Op::none, Op::none, 1, kept, kept, 0, lost, on_gpu).get();
    try {
      for_each_tile(kernel, on_gpu, reads(from), writes(to));
    } catch (const std::runtime_error& error) {
      std::fputs(error.what(), stderr);
    }
    for (int attempt = 0; attempt < 2; ++attempt)
      EXPECT_THROW(lost.copy_to(to), std::runtime_error);
    lost.assign(from);
    EXPECT_EQ(gemm(Op::none, Op::none, 1, kept, kept, 0, lost, on_gpu)->placement, Placement::cpu);
    const Report later = Oracle<double>::gesv(100, 3, on_gpu);
    std::exit(later.placement != Placement::cpu || testing::Test::HasFailure());
  };
  EXPECT_EXIT(crash_and_go_on(), testing::ExitedWithCode(0),
              "^CUDA: an illegal memory access[a-z ]*$");
}
#endif

TEST(TileKernels, RefuseBadArguments) {
  const GuardedMatrix<double> a(8, 8);
  const GuardedMatrix<double> b(8, 8);
  TileKernel<const double, double> kernel = copying_kernel();
  EXPECT_THROW(for_each_tile(kernel, reads(a), writes(a)), std::invalid_argument);
  EXPECT_THROW(for_each_tile(kernel, reads(a), writes(b.row_range(0, 7))), std::invalid_argument);
  kernel.name = "../escape";
  EXPECT_THROW(for_each_tile(kernel, reads(a), writes(b)), std::invalid_argument);
}

}  // namespace
}  // namespace tessera::test
