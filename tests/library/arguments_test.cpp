#include <gmock/gmock.h>
#include <sys/mman.h>

#include "tests/library/guarded_matrix.hpp"
#include "tests/library/placed_test.hpp"

namespace tessera::test {
namespace {

using View = MatrixView<double>;

/// Each refusal must name its argument and leave every matrix as it was.
class Arguments : public testing::Test {
 protected:
  void expect_refusal(const std::string& message, const std::function<void()>& call) const {
    EXPECT_THAT(call, testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(message)));
    for (const auto* matrix : {&a, &b, &c}) EXPECT_TRUE(matrix->same_as({6, 6}));
  }

  void expect_gemm_refusal(const std::string& message, View a, View b, View c) const {
    expect_refusal(message, [&] { gemm(Op::none, Op::none, 1, a, b, 0, c, options); });
  }

  const GuardedMatrix<double> a{6, 6};
  const GuardedMatrix<double> b{6, 6};
  const GuardedMatrix<double> c{6, 6};
  std::vector<Index> ipiv{1, 2, 3, 4, 5, 6};
  Options options = default_options();
};

TEST_F(Arguments, OfGemmAreNamed) {
  expect_gemm_refusal("gemm: a has a negative size", {a.data, -1, 6, 6}, b, c);
  expect_gemm_refusal("b has a leading dimension of 5", a, {b.data, 6, 6, 5}, c);
  expect_gemm_refusal("c has no data", a, b, {nullptr, 6, 6});
  expect_gemm_refusal("b is 5 x 6, but must be 6 x 6", a, b.row_range(0, 5), c);
  expect_gemm_refusal("c is 6 x 4, but must be 6 x 6", a, b, c.column_range(0, 4));
  expect_gemm_refusal("c overlaps b", a, b, b);
  expect_gemm_refusal("c overlaps a", a.block(0, 0, 3, 3), b.block(0, 0, 3, 3),
                      a.block(2, 2, 3, 3));
  expect_refusal("op_b is not an Op",
                 [&] { gemm(Op::none, Op{7}, 1, a.view(), b.view(), 0, c.view()); });
}

TEST_F(Arguments, OfLuAreNamed) {
  expect_refusal("getrf: a has a leading dimension of 2",
                 [&] { getrf(View(a.data, 3, 5, 2), ipiv); });
  expect_refusal("ipiv has 5 elements", [&] { getrf(a.view(), std::span(ipiv).first(5)); });
  expect_refusal("gesv: a is 6 x 5", [&] { gesv(a.column_range(0, 5), ipiv, b.view()); });
  expect_refusal("gesv: b is 4 x 6", [&] { gesv(a.view(), ipiv, b.row_range(0, 4)); });
  expect_refusal("gesv: b overlaps a", [&] { gesv(a.view(), ipiv, a.column_range(5, 1)); });
  ipiv[2] = 7;
  expect_refusal("getrs: ipiv has 7 at index 2",
                 [&] { getrs(Op::none, a.view(), ipiv, b.view()); });
}

TEST_F(Arguments, AmongTheOptionsAreNamed) {
  options.tile = 0;
  expect_gemm_refusal("tile is 0", a, b, c);
  options.tile = 2;
  options.emulation = static_cast<Emulation>(3);
  expect_gemm_refusal("emulation is not an Emulation", a, b, c);
  options.emulation = Emulation::never;
  options.scheduler = "fastest";
  expect_gemm_refusal("scheduler is 'fastest'", a, b, c);
  options.scheduler = "tessera";
  options.trace = "/no/such/folder/trace.json";
  expect_gemm_refusal("trace: cannot write", a, b, c);
  options.trace.clear();
  options.gpus = 0;
  options.placement = Placement::gpu;
  expect_gemm_refusal("placement: 'gpu' needs a GPU", a, b, c);
  options.placement = static_cast<Placement>(-1);
  expect_gemm_refusal("placement is not a Placement", a, b, c);
}

TEST_F(Arguments, ThatMakeTooManyTilesAreRefused) {
  const GuardedMatrix<double> large(600, 600);
  ipiv.resize(600);
  expect_refusal("tile: 1 makes 360000 tiles",
                 [&] { getrf(large.view(), ipiv, options_for(Placement::automatic, 1)); });
}

TEST(LeadingDimension, MayPassTwoToThe32) {
  constexpr Index ld = (Index{1} << 32) + 5;
  constexpr std::size_t bytes = 4 * ld * sizeof(float);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) GTEST_SKIP() << "needs 64 GiB of address space";
  const MatrixView<float> all(static_cast<float*>(memory), 12, 4, ld);
  const auto a = all.row_range(0, 4);
  const auto b = all.row_range(4, 4);
  const auto c = all.row_range(8, 4);
  const GuardedMatrix<float> values(8, 4);

  for (const Options& options :
       {default_options(), options_for(has_gpu() ? Placement::gpu : Placement::cpu, 3)}) {
    for (Index j = 0; j < 4; ++j) std::copy_n(&values(0, j), 8, &all(0, j));
    std::vector<Index> ipiv(4);
    gemm(Op::none, Op::none, 1, a, b, 0, c, options);
    gesv(a, ipiv, c, options);
    EXPECT_LT(distance(c, b), 1e-4);
  }
  munmap(memory, bytes);
}

TEST(Settings, ParseSizesWithUnits) {
  const auto table = settings();
  const Setting& setting = *std::find_if(table.begin(), table.end(), [](const Setting& setting) {
    return setting.variable == "TESSERA_GPU_MEMORY";
  });
  Options options;
  for (const auto& [text, bytes] : {std::pair<const char*, Index>{"1000", 1000},
                                    {"256M", 256 << 20},
                                    {"256 MB", 256 << 20},
                                    {"1.5gib", 3 << 29}}) {
    setting.parse(options, text);
    EXPECT_EQ(options.gpu_memory, bytes);
  }
  for (const char* text : {"", "G", "-1G", "6X", "nan", "1e30"})
    EXPECT_THROW(setting.parse(options, text), std::invalid_argument) << text;
}

}  // namespace
}  // namespace tessera::test
