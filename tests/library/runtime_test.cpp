// Schedulers, threads, and life inside someone else's process.
#include <malloc.h>
#include <sched.h>
#include <sys/wait.h>

#include <cfenv>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "runtime/arithmetic.hpp"
#include "runtime/temporary_folder.hpp"
#include "tests/library/lapack.hpp"
#include "tests/library/oracles.hpp"
#include "tests/library/placed_test.hpp"

namespace tessera::test {
namespace {

class Scheduler : public testing::TestWithParam<std::string_view> {};
INSTANTIATE_TEST_SUITE_P(Every, Scheduler,
                         testing::ValuesIn(schedulers().begin(), schedulers().end()),
                         [](const auto& info) {
                           std::string name(info.param);
                           std::erase(name, '-');
                           return name;
                         });

TEST_P(Scheduler, GivesCorrectResults) {
  Options options = options_for(Placement::hybrid, 32);
  options.scheduler = GetParam();
  options.cpus = 4;
  const bool gpu = !start(options).gpus.empty();
  for (const Placement placement :
       {Placement::hybrid, Placement::cpu, Placement::gemm, Placement::gpu}) {
    if (placement > Placement::cpu && !gpu) continue;
    options.placement = placement;
    expect_placed(Oracle<double>::gemm(Op::none, Op::none, {150, 140, 130}, options), placement,
                  true, false);
    expect_placed(Oracle<double>::gesv(200, 40, options), placement, false, true);
  }
}

TEST_P(Scheduler, MultipliesIntegersExactlyEveryTime) {
  Options options = options_for(Placement::hybrid, 16);
  options.scheduler = GetParam();
  options.cpus = 4;
  GuardedMatrix<double> a(40, 40);
  a.fill([](Index i, Index j) { return (i * j + i) % 7 - 3; });
  GuardedMatrix<double> c = a;
  GuardedMatrix<double> expected = a;
  for (int round = 0; round < 100; ++round) {
    gemm(Op::none, Op::transpose, round, a, a, -1, c, options);
    lapack::gemm<double>(Op::none, Op::transpose, round, a, a, -1, expected);
    ASSERT_EQ(distance<double>(c, expected), 0) << round;
  }
}

TEST(TinyTiles, HoldOnlySoManyTasksAtOnce) {
  const auto heap = [] { return static_cast<Index>(mallinfo2().uordblks); };
  // Two million tasks, which would take over 2 GiB.
  const GuardedMatrix<float> a(1024, 1024);
  const GuardedMatrix<float> c(1024, 1024);
  Options options = options_for(Placement::cpu, 8);
  start(options);
  const Index before = heap();
  // The call first tells of its progress when it stops submitting.
  options.progress = [&](double) {
    EXPECT_LT(heap() - before, 400 * MiB);
    throw std::range_error("enough");
  };
  EXPECT_THROW(gemm(Op::none, Op::none, 1, a, a, 0, c, options), std::range_error);
}

TEST(Cores, ShareAPanelInAnyNumber) {
  for (const Index cores : {1, 3, 5}) {
    Options options = options_for(Placement::cpu, 128);
    options.cpus = cores;
    EXPECT_EQ(start(options).cores, cores);
    Oracle<double>::getrf({1500, 300}, options);
    Oracle<double>::getrs(Op::transpose, 520, 100, options);
    options.tile.reset();
    EXPECT_GE(Oracle<float>::gemm(Op::transpose, Op::none, {700, 900, 300}, options).cpu.tasks,
              cores);
  }
}

TEST(SmallCalls, SkipTheGraph) {
  const Options options = options_for(Placement::automatic);
  for (const Report& report : {Oracle<double>::gemm(Op::none, Op::none, {80, 80, 80}, options),
                               Oracle<double>::gesv(100, 1, options)})
    EXPECT_EQ(report.cpu.tasks + report.all_gpus().tasks, 0);
}

TEST(SmallCalls, AreOneTaskOnSeveralCores) {
  Options options = options_for(Placement::cpu);
  options.cpus = 5;
  for (const Report& report : {Oracle<double>::gemm(Op::none, Op::none, {200, 190, 180}, options),
                               Oracle<double>::gesv(301, 70, options)}) {
    EXPECT_EQ(report.placement, Placement::cpu);
    EXPECT_EQ(report.cpu.tasks, 1);
  }
  Oracle<double>::getri(201, options);
}

TEST(Threads, MayAllMakeTheirFirstCallAtOnce) {
  std::array<std::jthread, 16> threads;
  for (Index i = 0; i < std::ssize(threads); ++i)
    threads[i] = std::jthread([i] {
      const bool use_gpu = i % 2 == 0 && has_gpu();
      const Options options = options_for(use_gpu ? Placement::gpu : Placement::hybrid, 20 + i);
      Oracle<double>::gemm(Op::none, Op::none, {90 + i, 80, 70}, options);
      Oracle<float>::gesv(100 + i, 3, options);
    });
}

TEST(Threads, DoNotKeepOutOneThatAsksForOtherDevices) {
  std::vector<std::jthread> threads(3);
  for (auto& thread : threads)
    thread = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) Oracle<float>::gesv(100, 1, options_for(Placement::cpu, 8));
    });
  for (const Index cores : {1, 3, 1}) {
    Options options = default_options();
    options.cpus = cores;
    EXPECT_EQ(start(options).cores, cores);
  }
}

TEST(ExitDeathTest, IsCleanWhileOtherThreadsAreCalling) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto exit_while_busy = [] {
    static std::atomic<int> calls = 0;
    for (int i = 0; i < 3; ++i)
      std::thread([] {
        for (std::vector<Index> ipiv(400);; ++calls)
          getrf(GuardedMatrix<double>(400, 400).view(), ipiv, options_for(Placement::hybrid, 64));
      }).detach();
    while (calls < 5) std::this_thread::yield();
    std::exit(0);
  };
  EXPECT_EXIT(exit_while_busy(), testing::ExitedWithCode(0), "^$");
}

/// As cuBLAS's own handlers are, this one is registered after the runtime's start.
TEST(ExitDeathTest, TakesCallsOffTheDevicesBeforeAnyHandlerRuns) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto exit_with_handler = [] {
    static Matrix<double> one(1, 1);
    one.write([](MatrixView<double> view) { view(0, 0) = 1; });
    static Matrix<double> two(1, 1);
    gemm(Op::none, Op::none, 2.0, one, one, 0.0, two, options_for(Placement::hybrid, 8));
    std::atexit([] {
      const Report late =
          Oracle<float>::gemm(Op::none, Op::none, {50, 50, 50}, options_for(Placement::hybrid, 8));
      two.read([&](MatrixView<const double> view) {
        _exit(late.placement != Placement::direct || view(0, 0) != 2);
      });
    });
    std::exit(2);
  };
  EXPECT_EXIT(exit_with_handler(), testing::ExitedWithCode(0), "^$");
}

TEST(Fork, LeavesBothProcessesAbleToSolve) {
  const Options options = options_for(Placement::hybrid, 32);
  Oracle<double>::gesv(100, 1, options);
  std::fflush(nullptr);
  const pid_t child = fork();
  Oracle<double>::gesv(150, 2, options);
  if (child == 0) std::exit(HasFailure() ? 1 : 0);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Process, KeepsItsAffinityAndSignalHandlers) {
  cpu_set_t before;
  cpu_set_t after;
  const auto handler = +[](int) {};
  const auto original = std::signal(SIGINT, handler);
  sched_getaffinity(0, sizeof before, &before);
  Options options = options_for(Placement::hybrid, 32);
  options.cpus = 2;
  Oracle<double>::gesv(100, 1, options);
  sched_getaffinity(0, sizeof after, &after);
  EXPECT_TRUE(CPU_EQUAL(&before, &after));
  EXPECT_EQ(std::signal(SIGINT, original), handler);
}

TEST(Process, LeavesItsRoundingModeOutOfTheWorkers) {
  Options options = options_for(Placement::cpu, 1);
  options.scheduler = "lws";
  options.cpus = 1;
  std::fesetround(FE_UPWARD);
  start(options);
  std::fesetround(FE_TONEAREST);
  const double tiny = 1e-30;
  double sum = 1;
  const MatrixView factor(&tiny, 1, 1);
  gemm(Op::none, Op::none, 1, factor, factor, 1, MatrixView(&sum, 1, 1), options);
  EXPECT_EQ(sum, 1);
}

TEST(Process, HasOnlySleepingWorkersBetweenCalls) {
  Oracle<double>::gesv(100, 1, options_for(Placement::hybrid, 32));
  const auto running_threads = [] {
    int count = 0;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
      std::string status;
      std::getline(std::ifstream(thread.path() / "stat"), status);
      count += status.find(") R ") != std::string::npos;
    }
    return count;
  };
  for (int tries = 0; tries < 500 && running_threads() > 1; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_EQ(running_threads(), 1);
}

TEST(Trace, HoldsEveryTask) {
  Options options = options_for(Placement::cpu, 32);
  options.trace = testing::TempDir() + "tessera-trace-" + std::to_string(getpid());
  const Report report = Oracle<double>::gemm(Op::none, Op::none, {64, 64, 96}, options);
  const auto events = nlohmann::json::parse(std::ifstream(options.trace))["traceEvents"];
  std::remove(options.trace.c_str());
  EXPECT_EQ(std::count_if(events.begin(), events.end(),
                          [](const auto& event) { return event["name"] == "dgemm"; }),
            report.cpu.tasks);
}

TEST(Graph, HasAnEdgeForEachDependency) {
  const runtime::TemporaryFolder folder;
  Options options = options_for(Placement::cpu, 32);
  options.graph = folder.path() / "graph.dot";
  const Report report = Oracle<double>::gemm(Op::none, Op::none, {64, 64, 96}, options);
  int nodes = 0;
  int edges = 0;
  std::ifstream file(options.graph);
  for (std::string line; std::getline(file, line);) {
    nodes += line.find("dgemm (") != std::string::npos;
    edges += line.find("->") != std::string::npos;
  }
  // Four tiles of c, each with a chain of three products.
  EXPECT_EQ(nodes, 12);
  EXPECT_EQ(edges, 8);
  EXPECT_GT(report.lower_bound_seconds, 0);
}

TEST(Report, AccountsForAllTheWork) {
  const Report report =
      Oracle<double>::gemm(Op::none, Op::none, {70, 80, 90}, options_for(Placement::hybrid, 32));
  const CodeletUse& products = report.codelets.at("dgemm");
  EXPECT_EQ(products.cpu.flops + products.gpu.flops, 2 * 70 * 80 * 90);
  EXPECT_EQ(products.cpu.tasks, report.cpu.tasks);
  EXPECT_GT(products.cpu.seconds + products.gpu.seconds, 0);
}

TEST(Streams, MayBeAnyNumber) {
  if (!has_gpu()) GTEST_SKIP() << "needs a GPU";
  for (const Index streams : {1, 2}) {
    Options options = options_for(Placement::gpu, 32);
    options.streams = streams;
    EXPECT_EQ(Oracle<double>::gesv(200, 40, options).cpu.tasks, 0);
  }
}

}  // namespace
}  // namespace tessera::test
