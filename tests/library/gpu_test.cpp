// What only a GPU exercises: the panel kernel's variants, the ring, and streaming through memory.
#include "tests/library/oracles.hpp"
#include "tests/library/placed_test.hpp"

namespace tessera::test {
namespace {

template <class C>
using GpuPanel = PlacedTest<C>;
TYPED_TEST_SUITE(GpuPanel, CasesOf<Placement::gpu>, CaseName);

TYPED_TEST(GpuPanel, FactorsSeveralLeavesOnSeveralBlocks) {
  for (const Sizes sizes : {Sizes{777, 400}, {257, 129}, {140, 390}})
    Oracle<typename TypeParam::Type>::getrf(sizes, options_for(Placement::gpu, 400));
}

TYPED_TEST(GpuPanel, SolvesWithSeveralLeaves) {
  for (const Op op : {Op::none, Op::transpose, Op::conjugate_transpose})
    Oracle<typename TypeParam::Type>::getrs(op, 430, 19, options_for(Placement::gpu, 300));
}

TYPED_TEST(GpuPanel, FactorsEveryHeight) {
  // From one row a thread to several, and then past what the kernel takes.
  for (const Index rows : {9'000, 30'001, 70'000, 300'000})
    Oracle<typename TypeParam::Type>::getrf({rows, rows > 50'000 ? 13 : 37},
                                            options_for(Placement::gpu, 2048));
}

class Gpu : public PlacedTest<Case<double, Placement::gpu>> {};

TEST_F(Gpu, MovesTilesLargerThanTheRingsSlots) {
  const Report report =
      Oracle<double>::gemm(Op::none, Op::none, {1501, 1203, 5}, options_for(Placement::gpu, 2048));
  EXPECT_EQ(report.cpu.bytes_received, 1501 * 1203 * sizeof(double));
  Oracle<double>::gemm(Op::none, Op::none, {700'001, 2, 3}, options_for(Placement::gpu, 1 << 20));
}

TEST_F(Gpu, MultipliesLargeTilesWithOddEdges) {
  constexpr Index m = 1301;
  constexpr Index n = 1302;
  constexpr Index k = 1303;
  for (const Op op : {Op::none, Op::transpose}) {
    GuardedMatrix<float> a(op == Op::none ? m : k, op == Op::none ? k : m);
    GuardedMatrix<float> b(op == Op::none ? k : n, op == Op::none ? n : k);
    GuardedMatrix<float> on_gpu(m, n);
    // Small integers, so that any order of summation is exact.
    for (auto* matrix : {&a, &b, &on_gpu})
      matrix->fill([](Index i, Index j) { return (i * j + i) % 7; });
    const GuardedMatrix<float> on_cpu = on_gpu;
    gemm(op, op, 2, a.view(), b.view(), 3, on_gpu.view(), options_for(Placement::gpu, 2048));
    gemm(op, op, 2, a.view(), b.view(), 3, on_cpu.view(), options_for(Placement::cpu));
    EXPECT_TRUE(on_gpu.same_as(on_cpu));
  }
}

TEST_F(Gpu, MakesMoreSwapsThanOneKernelHolds) {
  constexpr Index n = 2200;
  GuardedMatrix<float> identity(n, n);
  identity.fill([](Index i, Index j) { return i == j; });
  std::vector<Index> ipiv(n);
  for (Index i = 0; i < n; ++i) ipiv[i] = i + 1 + i * 7919 % (n - i);
  for (const Op op : {Op::none, Op::transpose}) {
    const GuardedMatrix<float> on_gpu(n, 2);
    const GuardedMatrix<float> on_cpu(n, 2);
    getrs(op, identity.view(), ipiv, on_gpu.view(), options_for(Placement::gpu));
    getrs(op, identity.view(), ipiv, on_cpu.view(), options_for(Placement::cpu));
    EXPECT_TRUE(on_gpu.same_as(on_cpu));
  }
}

TEST_F(Gpu, UploadsAndDownloadsEachTileOnce) {
  if (start().gpus.size() > 1) GTEST_SKIP() << "needs exactly one GPU";
  const Report report =
      Oracle<double>::gemm(Op::none, Op::none, {200, 200, 200}, options_for(Placement::gpu, 32));
  EXPECT_EQ(report.all_gpus().bytes_received, 3 * sizeof(double) * 200 * 200);
  EXPECT_EQ(report.cpu.bytes_received, sizeof(double) * 200 * 200);
}

TEST_F(Gpu, StreamsWhatDoesNotFit) {
  for (const Placement placement : {Placement::gpu, Placement::update, Placement::gemm}) {
    Options options = options_for(placement, 32);
    options.gpu_memory = 700 * 1024;
    for (const Report& report :
         {Oracle<double>::gemm(Op::none, Op::transpose, {400, 350, 300}, options),
          Oracle<double>::getrf({350, 350}, options), Oracle<double>::getrf({330, 500}, options),
          Oracle<double>::getrf({380, 290}, options),
          Oracle<double>::getrs(Op::transpose, 300, 200, options),
          Oracle<double>::gesv(300, 200, options)}) {
      EXPECT_GT(report.all_gpus().tasks, 0);
      EXPECT_GT(report.all_gpus().bytes_received, *options.gpu_memory);
    }
  }
}

TEST_F(Gpu, ShrinksItsOwnTilesToFit) {
  Options options = options_for(Placement::gpu);
  options.gpu_memory = 2500 * 1024;
  EXPECT_EQ(Oracle<double>::gemm(Op::none, Op::none, {500, 450, 400}, options).cpu.tasks, 0);
  EXPECT_EQ(Oracle<double>::gesv(600, 3, options).cpu.tasks, 0);
}

TEST_F(Gpu, LeavesToTheCoresWhatItHasNoRoomFor) {
  Options options = options_for(Placement::gpu, 64);
  options.gpu_memory = 1000;
  EXPECT_EQ(Oracle<double>::gemm(Op::none, Op::none, {100, 100, 100}, options).all_gpus().tasks, 0);
  EXPECT_EQ(Oracle<double>::gesv(100, 1, options).all_gpus().tasks, 0);
}

}  // namespace
}  // namespace tessera::test
