#include "tests/drivers/programs.hpp"

#include <dlfcn.h>

#include <tessera/machine.hpp>

namespace tessera::drivers {
namespace {

TEST_F(Programs, PrintACheckedTable) {
  for (const char* command :
       {"gemm -n 600", "lu -n 600 --type z", "lu -m 90 -n 40 --type s", "gemm -n 0", "lu -n 0"}) {
    EXPECT_EQ(run(command), 0) << command;
    EXPECT_THAT(out, testing::AllOf(HasSubstr("GFLOP/s"), HasSubstr("PASSED")));
    EXPECT_EQ(err, "");
  }
}

TEST_F(Programs, ReportThePathsOfEmulation) {
  ASSERT_EQ(run("gemm -n 10 -k 2000,20 --tile 500 --emulation always --json"), 0);
  EXPECT_EQ(records().at(0)["flops"]["emulated"], 400'000);
  EXPECT_EQ(records().at(1)["flops"]["rejected"], 4000);
  ASSERT_EQ(run("gemm -n 8 --emulation always --json"), 0);
  const nlohmann::json flops = records()[0]["flops"];
  EXPECT_EQ(flops["emulated"].get<double>() + flops["rejected"].get<double>(), 2 * 8 * 8 * 8);
  expect_refusal("gemm --emulation sometimes", "expected auto, never or always");
}

TEST_F(Programs, PrintOneJsonObjectARun) {
  ASSERT_EQ(
      run("gemm -n 64,128 -k 32 --repeat 2 --placement cpu --sched lws --json", "TESSERA_TILE=32"),
      0);
  const auto runs = records();
  ASSERT_EQ(runs.size(), 4);
  EXPECT_EQ(runs[3]["routine"], "gemm");
  EXPECT_EQ(runs[3]["m"], 128);
  EXPECT_EQ(runs[3]["scheduler"], "lws");
  EXPECT_EQ(runs[3]["tile"], 32);
  EXPECT_EQ(runs[3]["passed"], true);
  EXPECT_EQ(runs[3]["tasks"], (nlohmann::json{{"cpu", 16}, {"gpu", 0}}));
  EXPECT_DOUBLE_EQ(runs[3]["gflops"].get<double>() * runs[3]["seconds"].get<double>(),
                   2e-9 * 128 * 128 * 32);
}

TEST_F(Programs, PrintCsvUnderOneHeader) {
  ASSERT_EQ(run("lu -n 10:30:10 --csv"), 0);
  EXPECT_THAT(out, testing::StartsWith("routine,type,m,n,rhs,"));
  EXPECT_THAT(out, testing::AllOf(HasSubstr(",tasks_gpu,"), HasSubstr("\nlu,d,30,30,1,")));
  EXPECT_EQ(std::count(out.begin(), out.end(), '\n'), 4);
}

TEST_F(Programs, MultiplyFiles) {
  put_array("a.mtx", "2 2\n1\n2\n3\n4\n");
  put_array("b.mtx", "2 1\n1\n10\n");
  ASSERT_EQ(run("gemm a.mtx b.mtx -o c.npy"), 0);
  EXPECT_EQ(values("c.npy"), (std::vector<double>{31, 42}));
  ASSERT_EQ(run("gemm a.mtx b.mtx c.npy --transa t --alpha 2 --beta -1 -o c.npy"), 0);
  EXPECT_EQ(values("c.npy"), (std::vector<double>{11, 44}));
}

TEST_F(Programs, SolveAndFactorFiles) {
  put_array("a.mtx", "2 2\n1\n2\n3\n4\n");
  put_array("b.mtx", "2 1\n31\n42\n");
  ASSERT_EQ(run("lu a.mtx --rhs b.mtx -o x.mtx"), 0);
  EXPECT_EQ(values("x.mtx"), (std::vector<double>{1, 10}));
  EXPECT_THAT(out, HasSubstr("1-norm = 7, ln |det| = 0.69314718"));
  put_array("none.mtx", "2 0\n");
  ASSERT_EQ(run("lu a.mtx --rhs none.mtx -o x.mtx"), 0);
  EXPECT_THAT(values("x.mtx"), testing::IsEmpty());
  put_array("scaled.mtx", "2 2\n1\n1e-400\n1e20\n1\n");
  EXPECT_EQ(run("lu scaled.mtx"), 0);
  ASSERT_EQ(run("lu a.mtx -o lu.npy"), 0);
  EXPECT_EQ(values("lu.npy"), (std::vector<double>{2, 0.5, 4, 1}));
}

TEST_F(Programs, AddToStandardOutputButWriteNoMatrixThere) {
  ASSERT_EQ(run("gemm -n 50 --graph /dev/stdout; }", "{ echo first;"), 0);
  EXPECT_THAT(out, testing::AllOf(testing::StartsWith("first"), HasSubstr("digraph"),
                                  HasSubstr("GFLOP/s")));
  std::filesystem::create_symlink("out", "out.mtx");
  expect_refusal("gemm -n 3 -o out.mtx", "own output goes there");
}

TEST_F(Programs, ExitWithOneForABadResult) {
  put_array("ones.mtx", "2 2\n1\n1\n1\n1\n");
  EXPECT_EQ(run("lu ones.mtx --rhs ones.mtx -o x.mtx"), 1);
  EXPECT_THAT(err, HasSubstr("singular: pivot 2"));
  EXPECT_FALSE(std::filesystem::exists("x.mtx"));

  put_array("nearly.mtx", "2 2\n1\n1\n1\n1.0000000000000002\n");
  EXPECT_EQ(run("lu nearly.mtx"), 1);
  EXPECT_THAT(err, HasSubstr("singular to working precision"));

  put_array("nan.mtx", "1 1\nnan\n");
  put_array("c.mtx", "1 1\n5\n");
  EXPECT_EQ(run("gemm nan.mtx nan.mtx c.mtx -o c.mtx"), 1);
  EXPECT_THAT(out, HasSubstr("FAILED"));
  EXPECT_THAT(err, HasSubstr("c.mtx is not written"));
  EXPECT_EQ(values("c.mtx"), std::vector{5.0});
}

TEST_F(Programs, ReadNothingThatAZeroMultiplies) {
  put_array("a.mtx", "2 2\n1\n2\n3\n4\n");
  put_array("nan.mtx", "2 2\nnan\nnan\nnan\nnan\n");
  ASSERT_EQ(run("gemm a.mtx a.mtx nan.mtx --beta 0 --tile 1 -o c.npy"), 0) << out;
  EXPECT_EQ(values("c.npy"), (std::vector<double>{7, 10, 15, 22}));
  ASSERT_EQ(run("gemm nan.mtx nan.mtx a.mtx --alpha 0 --beta 2 -o c.npy"), 0) << out;
  EXPECT_EQ(values("c.npy"), (std::vector<double>{2, 4, 6, 8}));
  EXPECT_EQ(run("gemm -m 5,0,5 -n 5,5,0 -k 0,5,5"), 0) << out;
}

TEST_F(Programs, FactorSingularAndExtremeMatrices) {
  put_array("zero.mtx", "3 3\n2\n4\n1\n0\n0\n0\n3\n2\n1\n");
  EXPECT_EQ(run("lu zero.mtx --tile 1 --json"), 1);
  EXPECT_EQ(records().at(0)["info"], 2);
  for (const std::string scale : {"e-300\n", "e300\n"}) {
    put_array("a.mtx", fmt::format("2 2\n1{0}2{0}3{0}4{0}", scale));
    EXPECT_EQ(run("lu a.mtx --tile 1"), 0) << out << err;
  }
  for (const std::string poison : {"nan", "inf"}) {
    put_array("a.mtx", "2 2\n1\n" + poison + "\n3\n4\n");
    EXPECT_EQ(run("lu a.mtx --tile 1 --rhs 0"), 1) << out << err;
  }
}

TEST_F(Programs, StreamOrTakeTheCoresWithLittleGpuMemory) {
  if (start().gpus.empty()) GTEST_SKIP() << "needs a GPU";
  for (const std::string routine : {"gemm", "lu"})
    for (const std::string memory : {"256M", "1K"}) {
      const std::string size = memory == "1K" ? "500" : "7000";
      ASSERT_EQ(run(fmt::format("{} --placement gpu --json -n {} --gpu-memory {}", routine, size,
                                memory)),
                0)
          << err;
      EXPECT_EQ(records().at(0)["tasks"][memory == "1K" ? "gpu" : "cpu"], 0);
    }
}

TEST_F(Programs, TellTheirVersionAndUsage) {
  for (const auto& [program, operands, fact] :
       {std::array<std::string, 3>{"bench", "[routine]", "(default: malloc)"},
        {"calibrate", "[action]", "[TESSERA_CACHE_DIR]"},
        {"compare", "[routine]", "(default: hybrid)\n"},
        {"gemm", "[files...]", "--transa"},
        {"lu", "[file]", "--rhs"},
        {"run", "PROGRAM", "[TESSERA_OFFLOAD]"}}) {
    EXPECT_EQ(run(program + " --version"), 0);
    EXPECT_EQ(out + err, "tessera-" + program + " " + std::string(version()) + "\n");
    EXPECT_EQ(run(program + " --help", "TESSERA_TILE=wrong"), 0);
    EXPECT_THAT(out, HasSubstr(fmt::format("Usage: tessera-{} [OPTIONS] {}", program, operands)));
    EXPECT_THAT(out, HasSubstr(fact));
  }
}

TEST_F(Programs, ExitWithTwoAndTheCauseForBadInput) {
  put_array("wide.mtx", "1 2\n1\n2\n");
  put_array("bad.mtx", "1 1\nx\n");
  put_array("huge.mtx", "3000000 3000000\n");
  expect_refusal("lu bad.mtx", "bad.mtx: line 3");
  expect_refusal("lu wide.mtx --rhs 1", "1 x 2, not square");
  expect_refusal("gemm wide.mtx wide.mtx", "cannot multiply");
  expect_refusal("gemm wide.mtx", "give the files A and B");
  expect_refusal("lu wide.mtx -n 5", "either files or sizes");
  expect_refusal("lu -n 100,2000000", "needs 29.1 TiB of memory");
  expect_refusal("gemm huge.mtx huge.mtx", "needs 196.5 TiB of memory");
  expect_refusal("lu -n 5 -o x.txt", "must end in .npy or .mtx");
  expect_refusal("lu -n 5 -o nowhere/x.npy", "cannot write nowhere/x.npy");
  expect_refusal("lu wide.mtx --trace ./wide.mtx", "would overwrite wide.mtx");
  expect_refusal("lu --trace wide.mtx", "--trace writes no matrix");
  expect_refusal("compare -o wide.mtx", "-o writes no matrix");
  expect_refusal("lu --trace both --graph ./both", "would overwrite the trace");
  expect_refusal("lu --trace trace --placement direct", "has no tasks");
  expect_refusal("lu -n 5 --trace /dev/full", "No space left");
  expect_refusal("gemm --type s --alpha 1e300", "too large for single precision");
  expect_refusal("lu -n five", "-n: 'five'");
  expect_refusal("lu --tile 0", "--tile: expected");
  expect_refusal("gemm -n 1000 --tile 1", "makes 3000000 tiles");
  expect_refusal("lu --sched fastest", "--sched: expected one of tessera, eager");
  expect_refusal("lu --gpus 0 --placement gpu", "needs a GPU");
  expect_refusal("lu --fast", "--fast");
  EXPECT_EQ(run("lu -n 5", "TESSERA_CPUS=many"), 2);
  EXPECT_THAT(err, HasSubstr("TESSERA_CPUS: expected"));
}

TEST_F(Programs, BreakTheTimeDownByCodelet) {
  ASSERT_EQ(run("lu -n 120 --rhs 0 --tile 40 --placement cpu --breakdown --json"), 0) << err;
  const nlohmann::json parts = records().at(0)["breakdown"];
  std::map<std::string, int> tasks;
  double total = 0;
  for (const auto& part : parts) {
    tasks[part["codelet"]] = part["tasks"];
    total += part["share"].get<double>();
  }
  EXPECT_EQ(tasks,
            (decltype(tasks){{"dgetrf", 1}, {"dadvance", 2}, {"dupdate", 1}, {"dlaswp", 2}}));
  EXPECT_NEAR(total, 1, 1e-9);
}

TEST_F(Programs, CalibrateShowExportAndReset) {
  const std::string cache = "TESSERA_CACHE_DIR=cache TESSERA_GPUS=0 TESSERA_CPUS=2";
  ASSERT_EQ(run("calibrate", cache), 0) << err;
  EXPECT_THAT(out, testing::AllOf(HasSubstr("overhead of a CPU task"), HasSubstr("zgesv leaves")));
  ASSERT_EQ(run("calibrate timings --csv", cache), 0);
  const std::string measured = out;
  EXPECT_THAT(measured, testing::AllOf(HasSubstr(",cgemm,"), HasSubstr(",dgesv-direct,")));

  EXPECT_NE(run("calibrate", cache + " TMPDIR=. timeout -s INT 0.5"), 0);
  ASSERT_EQ(run("calibrate export copy/models", cache), 0);
  ASSERT_EQ(run("calibrate timings --csv --cache-dir copy", cache), 0);
  EXPECT_EQ(out, measured);

  ASSERT_EQ(run("calibrate reset", cache), 0);
  EXPECT_TRUE(std::filesystem::is_empty("cache/models/v1"));
  expect_refusal("calibrate export", "takes a folder");
  expect_refusal("calibrate --gpus 0 --cache-dir " + put("a-file", ""), "Not a directory");
  expect_refusal("calibrate export a-file", "Not a directory");
}

TEST_F(Programs, CompareRanksEveryCombination) {
  ASSERT_EQ(run("compare lu -n 200 --sched eager,dmdas --tile 40,100 --gpus 0 --repeat 2 --json -o "
                "r.html"),
            0)
      << err;
  const auto rows = records();
  ASSERT_EQ(rows.size(), 4);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    EXPECT_EQ(rows[i]["rank"], i + 1);
    EXPECT_EQ(rows[i]["placement"], "hybrid");
    EXPECT_EQ(rows[i]["passed"], true);
    EXPECT_EQ(rows[i]["work"]["cpu"], 1);
    EXPECT_GT(rows[i]["lower_bound"], 0);
    EXPECT_GE(rows[i]["seconds"], rows[0]["seconds"]);
    EXPECT_THAT(rows[i]["idle"]["cpu"].get<double>(),
                testing::AllOf(testing::Ge(0), testing::Lt(1)));
  }
  EXPECT_THAT(contents("r.html"), testing::AllOf(HasSubstr("dmdas"), HasSubstr("dadvance")));
  EXPECT_EQ(run("compare lu -n 50 --sched tessera --placement direct --repeat 1 -o r.html"), 0);
}

TEST_F(Programs, CompareOutlivesRunsThatFailOrHang) {
  EXPECT_EQ(run("compare gemm -n 100 --sched lws --gpus 0 --placement gpu,cpu --repeat 1 --json -o "
                "r.html"),
            1);
  const auto rows = records();
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0]["passed"], true);
  EXPECT_THAT(rows[1]["failure"].get<std::string>(), HasSubstr("'gpu' needs a GPU"));
  EXPECT_THAT(contents("r.html"), HasSubstr("&#39;gpu&#39; needs a GPU"));

  // Twenty million tasks.
  EXPECT_EQ(run("compare gemm -n 2240 --tile 8 --sched lws --placement cpu --gpus 0 --timeout 1"),
            1);
  EXPECT_THAT(out, HasSubstr("no result in 1 s"));
  expect_refusal("compare lu --sched lws,fastest", "--sched: expected one of");
}

TEST_F(Programs, BenchChecksEveryRoutine) {
  for (const std::string routine : {"symm", "hemm", "syrk", "herk", "syr2k", "her2k", "trmm",
                                    "trsm", "potrf", "getri", "gemm-batch -k 9", "gesv-batch -k 9"})
    for (const char* form :
         {" --type z", routine[0] == 'h' ? " --type c --mirrored" : " --mirrored"}) {
      ASSERT_EQ(run("bench " + routine + form + " -n 150 --gpus 0 --json"), 0) << routine << err;
      ASSERT_EQ(records().size(), 2) << routine;
      for (const auto& record : records()) EXPECT_EQ(record["passed"], true) << record;
    }
  expect_refusal("bench herk", "herk needs --type c or z");
}

TEST_F(Programs, BenchIsCorrectOnPinnedMemory) {
  if (start().gpus.empty()) GTEST_SKIP() << "needs a GPU";
  // With few cores, such memory bypasses the ring.
  for (const std::string routine : {"gemm", "lu"}) {
    ASSERT_EQ(run("bench " + routine +
                  " -n 1100 --pad 3 --memory pinned --placement gpu --cpus 2 --peers none --json"),
              0)
        << err;
    EXPECT_EQ(records().at(0)["passed"], true);
  }
}

TEST_F(Programs, BenchChecksAndRanksEachLibrary) {
  if (dlopen("libopenblas.so.0", RTLD_LAZY) == nullptr)
    GTEST_SKIP() << "needs the system's OpenBLAS";
  for (const std::string routine : {"gemm", "lu", "getrs"}) {
    ASSERT_EQ(run("bench " + routine + " -n 60 --peers cpu --json"), 0) << err;
    const auto rows = records();
    ASSERT_EQ(rows.size(), 2);
    EXPECT_EQ(rows[1]["library"], "OpenBLAS");
    EXPECT_EQ(rows[1]["passed"], true);
    EXPECT_DOUBLE_EQ(rows[0]["ratio"],
                     rows[1]["seconds"].get<double>() / rows[0]["seconds"].get<double>());
  }
}

}  // namespace
}  // namespace tessera::drivers
