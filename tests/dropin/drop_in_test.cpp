#include "tests/dropin/drop_in.hpp"

#include <tessera/machine.hpp>

namespace tessera::drivers {
namespace {

TEST_F(DropIn, StartsNothingAndSaysNothingForSmallCalls) {
  const std::string preload = "LD_PRELOAD=" + built("lib/libtessera_blas.so");
  EXPECT_EQ(
      shell(preload + built("tests/caller") + "loaded 16 multiply invert 200 multiply loaded"), 0);
  EXPECT_EQ(out + err, "not loaded\nnot loaded\n");
}

TEST_F(DropIn, StartsNothingForAMillionSmallCalls) {
  // The system's choice of BLAS is likely to be quicker than the reference.
  EXPECT_EQ(call("16 often loaded", "LD_LIBRARY_PATH=" SYSTEM_LIBRARIES), 0);
  EXPECT_EQ(out + err, "not loaded\n");
  EXPECT_EQ(of("dgemm")["calls"], 1'000'000);
}

TEST_F(DropIn, BringsNoOtherLibraryAndExportsNoErrorHandler) {
  ASSERT_EQ(shell("readelf --dynamic " + built("lib/libtessera_blas.so") + "| grep NEEDED"), 0);
  EXPECT_THAT(out, Not(testing::ContainsRegex("stdc|gcc|blas|cuda|tessera")));
  ASSERT_EQ(shell("nm -D --defined-only " + built("lib/libtessera_blas.so")), 0);
  EXPECT_THAT(out, Not(testing::ContainsRegex("xerbla| _Z")));
  for (const char* name : {"zher2k_64_", "cblas_ctrsm64_", "scipy_spotrf_", "scipy_cblas_dsyrk64_"})
    EXPECT_THAT(out, HasSubstr(fmt::format(" {}\n", name)));
}

TEST_F(DropIn, TakesALargeCallFromASlowBlasUnasked) {
  EXPECT_EQ(call("16 multiply 1900 multiply multiply loaded", reference), 0);
  EXPECT_EQ(out + err, "loaded\n");
  EXPECT_EQ(of("dgemm")["calls"], 3);
  EXPECT_EQ(of("dgemm")["classes"].front()["why"], "too small");
  EXPECT_EQ(of("dgemm")["classes"].back()["why"], "gain expected");
  EXPECT_EQ(of("dgemm")["classes"].back()["size"], 1024);
  EXPECT_GT(report()["could_gain_seconds"], 0);
}

TEST_F(DropIn, CanBeSwitchedOff) {
  EXPECT_EQ(call("300 multiply loaded", reference + "TESSERA_OFFLOAD='Never\r'"), 0);
  EXPECT_EQ(out, "not loaded\n");
  EXPECT_EQ(of("dgemm")["classes"][0]["why"], "switched off");
}

TEST_F(DropIn, LeavesTheProcessAsItWasAndRests) {
  EXPECT_EQ(call("undisturbed rest", always), 0);
  EXPECT_EQ(out + err, "");
  EXPECT_EQ(of("dgemm")["offloaded"], 1);
}

TEST_F(DropIn, ServesThreadsThatAllCallFirst) {
  EXPECT_EQ(call("threads", always), 0);
  EXPECT_EQ(of("dgemm")["offloaded"], 16);
}

TEST_F(DropIn, SurvivesForkAndExit) {
  EXPECT_EQ(call("at-exit fork multiply fork leave-folder", always), 0);
  EXPECT_EQ(out + err, "");
  EXPECT_EQ(of("dgetrf")["offloaded"], 2);
  EXPECT_EQ(of("dgetri")["offloaded"], 2);
  EXPECT_EQ(of("dgemm")["calls"], 2);
}

TEST_F(DropIn, EndsItsOffloadsBeforeAnyExitHandlerRuns) {
  EXPECT_EQ(call("leave-thread invert-at-exit", always), 0);
  EXPECT_EQ(out + err, "");
  EXPECT_EQ(of("dgetrf")["calls"], 1);
  EXPECT_EQ(of("dgetrf")["offloaded"], 0);
}

TEST_F(DropIn, HandsAnInvalidCallToTheProgramsErrorHandler) {
  EXPECT_EQ(call("invalid multiply", always + reference), 0);
  EXPECT_EQ(out + err, "DGEMM argument 8\n");
  EXPECT_EQ(of("dgemm")["offloaded"], 1);
}

TEST_F(DropIn, KeepsTheRulesForZerosNanAndSingularMatrices) {
  EXPECT_EQ(call("zeros non-finite", always), 0) << out;
  EXPECT_GE(of("dgemm")["offloaded"], 1);
  EXPECT_EQ(of("dgetrf")["offloaded"], 2);
  EXPECT_EQ(call("ones", always + reference + "TESSERA_TILE=2"), 0);
  EXPECT_EQ(out + err, "info 2: 1 2 3\ninfo 2: 1 2 3\nDGETR argument 4\n");
  EXPECT_EQ(of("dgetrf")["offloaded"], 2);
}

TEST_F(DropIn, ReachesPastTwoToThe31Elements) {
  const int status = call("far-apart", always + "TESSERA_TILE=2");
  if (status == 77) GTEST_SKIP() << "needs 24 GiB of address space";
  EXPECT_EQ(status, 0) << out;
  EXPECT_EQ(of("dgemm")["offloaded"], 1);
}

TEST_F(DropIn, LeavesToTheProgramsBlasWhatMakesTooManyTiles) {
  EXPECT_EQ(call("300 multiply", always + "TESSERA_TILE=1"), 0);
  EXPECT_EQ(of("dgemm")["classes"][0]["why"], "invalid, or refused by Tessera");
  EXPECT_THAT(report()["error"].get<std::string>(), HasSubstr("the limit is 250000"));
}

TEST_F(DropIn, GoesOnWhenAddressSpaceRunsShort) {
  EXPECT_EQ(
      call("1 multiply cramp 800 multiply", always + reference + "TESSERA_GPUS=0 TESSERA_TILE=200"),
      0);
  EXPECT_EQ(of("dgemm")["offloaded"], 2);
  EXPECT_EQ(call("cramp multiply", always + reference), 0);
  EXPECT_THAT(report()["error"].get<std::string>(), HasSubstr("ulimit -v"));
}

TEST_F(DropIn, SurvivesAForkDuringAnotherThreadsFirstCall) {
  // With a report, the settings would be read before the program starts.
  EXPECT_EQ(preloaded("env -u TESSERA_REPORT " + built("tests/caller") + "fork-amid", reference),
            0);
}

TEST_F(DropIn, ReportsOnAProcessThatIsKilled) {
  EXPECT_EQ(
      run("run --report " + built("tests/caller") + "multiply die", "TESSERA_REPORT=report.json"),
      137);
  EXPECT_EQ(of("dgemm")["calls"], 1);
}

TEST_F(DropIn, StreamsOrTakesTheCoresWithLittleGpuMemory) {
  if (start().gpus.empty()) GTEST_SKIP() << "needs a GPU";
  for (const auto& [memory, place] : {std::pair("1M", "GPUs"), {"1K", "cores"}}) {
    EXPECT_EQ(
        call("400 multiply invert", always + "TESSERA_PLACEMENT=gpu TESSERA_GPU_MEMORY=" + memory),
        0);
    EXPECT_EQ(of("dgemm")["classes"][0]["where"], place);
  }
}

TEST_F(DropIn, RunsOnWhenTheRuntimeCannotStart) {
  const auto expect_own_blas = [&](const std::string& why) {
    EXPECT_EQ(out + err, "");
    EXPECT_EQ(of("dgemm")["offloaded"], 0);
    EXPECT_THAT(report()["error"].get<std::string>(), HasSubstr(why));
  };
  EXPECT_EQ(call("multiply invert", always + "TESSERA_SCHED=none"), 0);
  expect_own_blas("TESSERA_SCHED: expected one of");
  EXPECT_EQ(call("multiply", always + "NVBLAS_CONFIG_FILE=missing"), 0);
  expect_own_blas("missing: No such file");
  std::filesystem::copy(installation() / "lib/libtessera_blas.so", "alone.so");
  EXPECT_EQ(call("multiply", always + "LD_PRELOAD=./alone.so"), 0);
  expect_own_blas("libtessera_blas_backend.so");
}

TEST_F(DropIn, RepeatsAFailedCallIfItCanAndSpoilsItIfNot) {
  EXPECT_EQ(call("print-new print", always + "TESSERA_TRACE=/dev/full"), 0);
  EXPECT_EQ(out + err, "100\n102\n");
  EXPECT_EQ(call("print print", always + "TESSERA_TRACE=/dev/full"), 0);
  EXPECT_EQ(out + err, "nan\n102\n");
  EXPECT_THAT(report()["error"].get<std::string>(), HasSubstr("No space"));
}

TEST_F(DropIn, FindsABlasWhenTheLinkerHasDroppedIt) {
  EXPECT_EQ(shell("TESSERA_REPORT=report.json " + built("tests/linked-caller") +
                  "multiply invert loaded"),
            0);
  EXPECT_EQ(out + err, "not loaded\n");
  EXPECT_EQ(of("dgetrf")["calls"], 1);
}

TEST_F(DropIn, MakesTheLinkerKeepABlasThatFollowsIt) {
  EXPECT_EQ(shell(built("tests/wide-caller") + "factor-widely"), 0);
  EXPECT_EQ(out + err, "own getrf\n");
}

TEST_F(DropIn, FindsAPlugInsOwnBlasAndTheWidthOfItsIntegers) {
  const std::string command =
      "PLUG_IN=" + built("lib/libprivate_blas.so") + built("tests/linked-caller");
  EXPECT_EQ(shell(command + "invert plug-in invert"), 0);
  EXPECT_EQ(out, "own getrf\n-1 -1, info -1\nown gesv\n8 7\nown gemm 3 4294967296\n0 0\n");
  EXPECT_EQ(shell(always + command + "invert plug-in invert"), 0);
  EXPECT_EQ(out, "2 2, info 2\n1 2\n21 30\n");
}

TEST_F(DropIn, StartsOnlyAfterAPlugInsConstructor) {
  EXPECT_EQ(call("plug-in", always + "PLUG_IN=" + built("lib/libeager_plug_in.so")), 0);
  EXPECT_EQ(out + err, "30\n30\n");
  EXPECT_EQ(of("dgemm")["calls"], 2);
  EXPECT_EQ(of("dgemm")["offloaded"], 1);
}

TEST_F(DropIn, LeavesDirectedRoundingToTheProgramsBlas) {
  EXPECT_EQ(call("round-up multiply", always), 0);
  EXPECT_EQ(of("dgemm")["classes"][0]["why"], "rounding is directed");
}

TEST_F(DropIn, HonoursNvblasSettings) {
  put("nvblas.conf", "NVBLAS_TILE_DIM 50\nNVBLAS_GPU_LIST 0\n");
  const std::string nvblas = "TESSERA_OFFLOAD=always NVBLAS_CONFIG_FILE=nvblas.conf ";
  EXPECT_EQ(call("multiply", nvblas + "TESSERA_GRAPH=graph"), 0);
  EXPECT_EQ(shell("grep -c gemm graph"), 0);
  EXPECT_EQ(out, "8\n");

  put("nvblas.conf", "NVBLAS_GPU_DISABLED_DGEMM\n");
  EXPECT_EQ(call("multiply invert", nvblas), 0);
  EXPECT_EQ(of("dgemm")["offloaded"], 0);
  EXPECT_EQ(of("dgetrf")["offloaded"], 1);

  put("nvblas.conf", "NVBLAS_CPU_BLAS_LIB " + (installation() / "lib/libprivate_blas.so").string());
  EXPECT_EQ(call("2 multiply factor-widely", "NVBLAS_CONFIG_FILE=nvblas.conf"), 0);
  EXPECT_THAT(out, HasSubstr("own getrf"));

  put("nvblas.conf", "NVBLAS_CPU_BLAS_LIB libmissing.so\n");
  EXPECT_EQ(call("multiply", "NVBLAS_CONFIG_FILE=nvblas.conf"), 0);
  EXPECT_THAT(report()["error"].get<std::string>(), HasSubstr("CPU_BLAS_LIB: libmissing.so"));
}

TEST_F(DropIn, AReportOnStandardOutputFollowsWhatTheProgramPrints) {
  const std::string program = "sh -c \"echo first; " + built("tests/caller") + "multiply\"";
  const auto expect_both = [&](int status) {
    EXPECT_EQ(status, 0);
    ASSERT_THAT(out, testing::StartsWith("first\n"));
    EXPECT_EQ(nlohmann::json::parse(out.substr(6))["routines"]["dgemm"]["calls"], 1);
  };
  for (const char* pipe : {"", " | cat"}) {
    expect_both(preloaded(program + pipe, "TESSERA_REPORT=/dev/stdout"));
    expect_both(run("run " + program + pipe, "TESSERA_REPORT=/dev/stdout"));
  }
}

TEST_F(DropIn, AProcessWithoutCallsWritesOnlyAMissingReport) {
  EXPECT_EQ(call(""), 0);
  EXPECT_TRUE(report()["routines"].empty());
  const std::string script = built("tests/caller") + "multiply; sleep 0.1; /bin/true; exit";
  EXPECT_EQ(preloaded("bash -c \"" + script + "\"", ""), 0);
  EXPECT_EQ(of("dgemm")["calls"], 1);
}

TEST_F(DropIn, ReportsThePathsOfEmulation) {
  EXPECT_EQ(run("run --report --offload always --tile 50 --emulation always " +
                built("tests/caller") + "multiply"),
            0);
  EXPECT_THAT(err,
              HasSubstr("Emulation did 2e-06 TFLOP on 8-bit integers, and its guard rejected 0."));
}

TEST_F(DropIn, RunAddsUpTheProcessesAndPrintsWhy) {
  const std::string caller = built("tests/caller");
  EXPECT_EQ(run("run --report --offload always --tile 50 sh -c \"" + caller + "multiply; " +
                    caller + "print 0 invalid; exit 7\"",
                "TESSERA_REPORT=report.json"),
            7);
  EXPECT_THAT(out, testing::StartsWith("102\n"));
  EXPECT_THAT(err, testing::ContainsRegex("dgemm +64-127 +2 .* offload is always"));
  EXPECT_THAT(err, HasSubstr("could speed up"));
  EXPECT_EQ(of("dgemm")["offloaded"], 2);
}

TEST_F(DropIn, RunGoesInFrontOfAPreloadedBlas) {
  EXPECT_EQ(run("run --report " + built("tests/caller") + "multiply", "LD_PRELOAD=libblas.so.3"),
            0);
  EXPECT_THAT(err, HasSubstr("dgemm"));
}

TEST_F(DropIn, RunPassesArgumentsAsTheyAre) {
  EXPECT_EQ(run("run --cpus 1 printf '%s|' --help -- 'a b' '$HOME' --report ''"), 0);
  EXPECT_EQ(out + err, "--help|--|a b|$HOME|--report||");
  EXPECT_EQ(run("run --cpus 1 -- printenv TESSERA_CPUS"), 0);
  EXPECT_EQ(out, "1\n");
  EXPECT_EQ(run("run --report sh -c 'kill $$'"), 143);
  EXPECT_THAT(err, HasSubstr("no call was reported"));
}

TEST_F(DropIn, RunWritesWhereItWasStarted) {
  std::filesystem::create_directory("other");
  EXPECT_EQ(run("run --offload always --trace trace.json env --chdir other " +
                    built("tests/caller") + "multiply",
                "TESSERA_GRAPH=graph.dot"),
            0);
  EXPECT_THAT(contents("trace.json"), HasSubstr("dgemm"));
  EXPECT_THAT(contents("graph.dot"), HasSubstr("dgemm"));
  EXPECT_TRUE(std::filesystem::is_empty("other"));
}

TEST_F(DropIn, RunRefusesWhatIsWrongBeforeItStarts) {
  expect_refusal("run", "give a program");
  expect_refusal("run --reprot true", "--reprot is not an option");
  expect_refusal("run --tile 0 true", "--tile: expected");
  EXPECT_EQ(run("run true", "TESSERA_OFFLOAD=yes"), 2);
  EXPECT_THAT(err, HasSubstr("expected auto, always or never, not 'yes'"));
  EXPECT_EQ(run("run true", "TESSERA_REPORT=no/such/folder.json"), 2);
  EXPECT_EQ(run("run no-such-program"), 127);
}

TEST_F(DropIn, RunWorksFromAFolderWithASpaceInItsName) {
  for (const std::string file : {"bin/tessera-run", "lib/libtessera_blas.so"}) {
    std::filesystem::create_directories("my tools/" + file.substr(0, 3));
    std::filesystem::copy(installation() / file, "my tools/" + file);
  }
  EXPECT_EQ(shell("'my tools/bin/tessera-run' --report " + built("tests/caller") + "multiply"), 0);
  EXPECT_THAT(err, HasSubstr("dgemm"));
}

}  // namespace
}  // namespace tessera::drivers
