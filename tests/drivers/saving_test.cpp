// Saving, in a process that is killed, has no room, or has company.
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <csignal>

#include "drivers/support/workloads.hpp"
#include "runtime/models/ledger.hpp"
#include "tests/drivers/programs.hpp"

namespace tessera::drivers {
namespace {

namespace fs = std::filesystem;

class Saving : public Programs {
 protected:
  static pid_t in_child(const std::function<void()>& work) {
    const pid_t child = fork();
    if (child != 0) return child;
    [&]() noexcept { work(); }();  // NOLINT(bugprone-exception-escape)
    _exit(0);
  }

  /// Kills `save` before its first system call, then after it, and so on until it gets to its end.
  static void kill_at_every_moment(const std::function<void()>& save,
                                   const std::function<void()>& check) {
    for (int moment = 0, status = -1; status != 0 && !HasFailure(); ++moment) {
      const pid_t child = in_child([&] {
        if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0) _exit(1);
        raise(SIGSTOP);
        save();
      });
      waitpid(child, &status, 0);
      if (!WIFSTOPPED(status)) GTEST_SKIP() << "needs ptrace";
      // It stops on the way into each call and on the way out.
      for (int stops = 0; stops < 2 * moment && WIFSTOPPED(status); ++stops) {
        ptrace(PTRACE_SYSCALL, child, nullptr, nullptr);
        waitpid(child, &status, 0);
      }
      if (WIFSTOPPED(status)) {
        kill(child, SIGKILL);
        waitpid(child, &status, 0);
      }
      SCOPED_TRACE(moment);
      ASSERT_TRUE(status == 0 || WTERMSIG(status) == SIGKILL) << status;
      check();
    }
  }

  static bool has_nameless_files() { return close(open(".", O_TMPFILE | O_WRONLY, 0600)) == 0; }

  /// A model whose file takes several writes.
  static void save_model(Index sizes) {
    runtime::Ledger ledger("core", false, {});
    for (Index i = 0; i < 2 * sizes; ++i)
      ledger.record("dgemm", {std::exp2(i / 2 % 16), std::exp2(i / 32), 1}, 1,
                    [](runtime::Dimensions size) { return size.fmas(); });
    ledger.save_changes("models");
  }
  static Index sizes_in_model() {
    return runtime::Ledger("core", false, std::array{fs::path("models")})
        .inspect([](const runtime::Ledger::Histories& all) {
          return all.size() == 1 ? std::ssize(all.at("dgemm").entries) : 0;
        });
  }

  static std::string solving(const std::string& flags) {
    return "'" + installation().string() + "'/bin/tessera-lu --tile 32 --cache-dir cache " + flags;
  }
  Index samples_learned() {
    EXPECT_EQ(run("calibrate timings --json --cache-dir cache"), 0) << err;
    Index samples = 0;
    for (const nlohmann::json& timing : records()) samples += timing["samples"].get<Index>();
    return samples;
  }
};

TEST_F(Saving, AMatrixIsAllOrNothingWheneverTheProcessIsKilled) {
  const HostMatrix<double> matrix = random_matrix<double>(40, 40, 1);
  for (const char* name : {"out.npy", "out.mtx"}) {
    write_matrix(name, matrix.view());
    const std::string whole = contents(name);
    std::set<std::string> outcomes;
    put(name, "old");
    kill_at_every_moment([&] { write_matrix(name, matrix.view()); },
                         [&] { outcomes.insert(contents(name)); });
    if (IsSkipped()) return;
    EXPECT_EQ(outcomes, (std::set<std::string>{"old", whole}));
    // Any draft that remains is complete: none was in sight while it was written.
    for (const auto& file : fs::directory_iterator("."))
      EXPECT_TRUE(contents(file.path()) == whole || !has_nameless_files()) << file;
    for (const auto& file : fs::directory_iterator(".")) fs::remove(file);
  }
}

TEST_F(Saving, AModelIsOldOrNewWheneverTheProcessIsKilled) {
  save_model(3);
  std::set<Index> outcomes;
  kill_at_every_moment([] { save_model(200); }, [&] { outcomes.insert(sizes_in_model()); });
  if (IsSkipped()) return;
  EXPECT_EQ(outcomes, (std::set<Index>{3, 200}));
}

TEST_F(Saving, AModelIsAlwaysWholeWhileTwoProcessesSaveIt) {
  save_model(100);
  std::vector<pid_t> children;
  for (const Index sizes : {100, 200})
    children.push_back(in_child([=] {
      for (int i = 0; i < 50; ++i) save_model(sizes);
    }));
  for (const pid_t child : children) {
    int status = -1;
    do {
      EXPECT_THAT(sizes_in_model(), testing::AnyOf(100, 200));
    } while (waitpid(child, &status, WNOHANG) == 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_EQ(std::distance(fs::directory_iterator("models/v1/core"), {}), 1);
}

TEST_F(Saving, AModelKeepsWhatAnotherProcessSavedMeanwhile) {
  save_model(3);
  runtime::Ledger early("core", false, std::array{fs::path("models")});
  save_model(100);
  for (int run = 0; run < 2; ++run)
    early.record("dgemm", {1, 1, 64}, 1, [](runtime::Dimensions size) { return size.fmas(); });
  early.save_changes("models");
  EXPECT_EQ(sizes_in_model(), 101);
}

TEST_F(Saving, OnAFullDiskKeepsTheOldResultAndModels) {
  ASSERT_EQ(shell(solving("-n 200 -o x.npy")), 0) << err;
  const std::string result = contents("x.npy");
  const Index samples = samples_learned();
  // The limit does not apply to a pipe.
  const auto without_room = [&](const std::string& flags) {
    shell("(ulimit -f 0; " + solving(flags) + " 2>&1; echo status $?) | cat");
    return out;
  };
  EXPECT_THAT(without_room("-n 200"), testing::EndsWith("status 0\n"));
  EXPECT_THAT(without_room("-n 200 --seed 2 -o x.npy"),
              testing::EndsWith("cannot write x.npy: File too large\nstatus 2\n"));
  EXPECT_EQ(contents("x.npy"), result);
  EXPECT_EQ(samples_learned(), samples);
}

TEST_F(Saving, ByFourProgramsOnTheSameDevicesCacheAndResult) {
  const Index shipped = samples_learned();
  ASSERT_EQ(
      shell("seq 4 | xargs -P 4 -n 1 " + solving("-n 300 --placement hybrid -o lu.mtx --seed")), 0)
      << err;
  EXPECT_EQ(values("lu.mtx").size(), 300 * 300);
  EXPECT_GT(samples_learned(), shipped);
}

}  // namespace
}  // namespace tessera::drivers
