// Life inside a program that uses CUDA itself.
#include <sys/mman.h>

#include "runtime/arithmetic.hpp"
#include "runtime/cuda/owners.hpp"
#include "tests/library/oracles.hpp"
#include "tests/library/placed_test.hpp"

namespace tessera::test {
namespace {

using CudaProgram = PlacedTest<Case<double, Placement::gpu>>;

TEST_F(CudaProgram, MayPinABufferFreeItAndAllocateItAgain) {
  constexpr Index n = 512;
  constexpr std::size_t bytes = 2 * n * n * sizeof(double);
  Options options = options_for(Placement::gpu, 256);
  // With few cores, pinned memory bypasses the ring.
  options.cpus = 2;
  void* address = nullptr;
  for (const int round : {1, 2, 3, 4}) {
    address = mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ASSERT_NE(address, MAP_FAILED);
    const bool pins = round % 2 == 1;
    if (pins) gpu::check(cudaHostRegister(address, bytes, cudaHostRegisterDefault));
    const MatrixView<double> a(static_cast<double*>(address), n, n);
    const MatrixView<double> c(a.data + n * n, n, n);
    std::fill_n(a.data, n * n, round);
    gemm(Op::none, Op::none, 1, a, a, 0, c, options);
    EXPECT_EQ(std::count(c.data, c.data + n * n, n * round * round), n * n);
    if (pins) gpu::check(cudaHostUnregister(address));
    munmap(address, bytes);
  }
}

TEST_F(CudaProgram, KeepsItsDeviceAndMemoryThroughARestart) {
  int count = 0;
  gpu::check(cudaGetDeviceCount(&count));
  const gpu::CurrentDevice last(count - 1);
  void* memory = nullptr;
  gpu::check(cudaMalloc(&memory, 1));
  const gpu::DeviceMemory owner(memory);
  gpu::check(cudaMemset(memory, 42, 1));

  Options options = options_for(Placement::gpu, 32);
  for (const Index cores : {2, 3}) {
    options.cpus = cores;
    Oracle<double>::gesv(100, 1, options);
  }
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  int device = -1;
  char value = 0;
  gpu::check(cudaGetDevice(&device));
  gpu::check(cudaMemcpy(&value, memory, 1, cudaMemcpyDefault));
  EXPECT_EQ(device, count - 1);
  EXPECT_EQ(value, 42);
}

TEST_F(CudaProgram, MayHoldMostOfTheMemory) {
  const Options options = options_for(Placement::gpu, 128);
  start(options);
  for (const Index left : {GiB, 100 * MiB}) {
    std::size_t free = 0;
    std::size_t total = 0;
    gpu::check(cudaMemGetInfo(&free, &total));
    void* memory = nullptr;
    gpu::check(cudaMalloc(&memory, std::max(static_cast<Index>(free) - left, Index{1})));
    const gpu::DeviceMemory owner(memory);
    Oracle<double>::gemm(Op::none, Op::none, {500, 400, 300}, options);
    Oracle<double>::gesv(500, 2, options);
  }
}

}  // namespace
}  // namespace tessera::test
