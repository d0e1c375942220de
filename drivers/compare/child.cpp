#include "drivers/compare/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <future>
#include <sstream>

#include "drivers/support/errors.hpp"
#include "runtime/temporary_folder.hpp"

namespace tessera::drivers {
namespace {

namespace fs = std::filesystem;

pid_t spawn(std::vector<std::string>& arguments, const fs::path& out, const fs::path& err) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawn(&child, argv[0], &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) refuse("cannot run {}: {}", arguments[0], std::strerror(error));
  return child;
}

}  // namespace

ChildResult run_child(std::vector<std::string> arguments, std::chrono::seconds limit) {
  const runtime::TemporaryFolder folder;
  const pid_t child = spawn(arguments, folder.path() / "out", folder.path() / "err");
  auto ending = std::async(std::launch::async, [child] {
    int status = 0;
    waitpid(child, &status, 0);
    return status;
  });
  if (ending.wait_for(limit) == std::future_status::timeout) {
    kill(child, SIGKILL);
    return {"", fmt::format("no result in {} s", limit.count())};
  }

  const int status = ending.get();
  ChildResult result;
  result.output = (std::ostringstream() << std::ifstream(folder.path() / "out").rdbuf()).str();
  if (WIFSIGNALED(status))
    result.failure = strsignal(WTERMSIG(status));
  else if (status != 0 && !std::getline(std::ifstream(folder.path() / "err"), result.failure))
    result.failure = "the check failed";
  return result;
}

}  // namespace tessera::drivers
