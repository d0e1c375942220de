#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "drivers/files/replace_file.hpp"
#include "drivers/support/command_line.hpp"
#include "drivers/support/installation.hpp"
#include "dropin/report.hpp"
#include "dropin/settings.hpp"
#include "runtime/temporary_folder.hpp"

namespace tessera::drivers {
namespace {

namespace fs = std::filesystem;

/// In front of any BLAS that the user preloads, but behind a sanitizer, which insists on that.
void add_to_list(const char* variable, const std::string& item) {
  const char* value = std::getenv(variable);
  const std::string others = value != nullptr ? value : "";
  const bool goes_last = others.find("san.so") != std::string::npos;
  setenv(variable,
         (others.empty() ? item
          : goes_last    ? others + ':' + item
                         : item + ':' + others)
             .c_str(),
         1);
}

void preload_drop_in() {
  const fs::path library = installation() / "lib/libtessera_blas.so";
  const std::string folder = library.parent_path();
  if (!fs::exists(library)) refuse("{} is missing", library.string());
  if (folder.find_first_of(":;") != std::string::npos)
    refuse("the loader cannot preload from a folder with ':' or ';' in its name: {}", folder);
  // The list of preloads is split at spaces too.
  const bool has_space = folder.find(' ') != std::string::npos;
  if (has_space) add_to_list("LD_LIBRARY_PATH", folder);
  add_to_list("LD_PRELOAD", has_space ? library.filename() : library);
}

/// With a shell's exit status if it cannot.
[[noreturn]] void become(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp(arguments.front(), arguments.data());
  const int error = errno;
  fmt::print(stderr, "tessera-run: cannot run {}: {}\n", command.front(), std::strerror(error));
  _exit(error == ENOENT ? 127 : 126);
}

int run_to_end(const std::vector<std::string>& command) {
  static pid_t child = 0;
  child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) become(command);
  // The terminal sends its signals to both of us.
  for (const int signal : {SIGINT, SIGQUIT}) std::signal(signal, SIG_IGN);
  for (const int signal : {SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})
    std::signal(signal, [](int signal) { kill(child, signal); });
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void print(const Record& report) {
  const Column size{"least side", 11, [](const Record& row) {
                      const Index least = row["size"];
                      return fmt::format("{}-{}", least, std::max<Index>(2 * least, 16) - 1);
                    }};
  Table table(Format::table,
              {Column::of("routine", 7, "/routine"), size, Column::of("calls", 9, "/calls"),
               Column::of("seconds", 9, "/seconds", "{:.4f}"), Column::of("ran on", 14, "/where"),
               Column::of("why", 0, "/why")},
              stderr);
  if (report["routines"].empty())
    return table.remark(
        "tessera-run: no call was reported. The program made none, has its BLAS linked in "
        "statically, or looks its routines up itself.");
  for (const auto& [name, routine] : report["routines"].items())
    for (Record row : routine["classes"]) {
      row["routine"] = name;
      table.print(row);
    }
  const double whole = std::max(report["seconds"], report["blas_seconds"]);
  table.remark(fmt::format(
      "Of {:.2f} s, these routines took {:.0f}%, and calls that a fast GPU could speed up {:.0f}%.",
      whole, 100 * report["blas_seconds"].get<double>() / whole,
      100 * report["could_gain_seconds"].get<double>() / whole));
  table.remark_on_emulation(report["emulated_teraflops"], report["rejected_teraflops"]);
  if (!report["error"].is_null()) table.remark("Error: " + report["error"].get<std::string>());
}

/// Each process writes a report of its own, and they are added up.
int run_and_report(const std::vector<std::string>& command, bool prints, const std::string& path) {
  if (!path.empty()) require_replaceable(path);
  const runtime::TemporaryFolder folder;
  setenv(dropin::report_variable, (folder.path() / "%p.json").c_str(), 1);
  const int status = run_to_end(command);
  dropin::Tally tally;
  for (const auto& file : fs::directory_iterator(folder.path()))
    if (file.path().extension() == ".json") tally.add(Record::parse(std::ifstream(file.path())));
  const Record report = tally.to_json();
  if (prints) print(report);
  if (!path.empty())
    replace_file(path, [&](std::FILE* file) { fmt::print(file, "{}\n", report.dump(2)); });
  return status;
}

}  // namespace
}  // namespace tessera::drivers

int main(int argc, char** argv) {
  using namespace tessera;
  using namespace drivers;
  CommonFlags flags;
  CommandLine command_line("tessera-run",
                           "Runs a program with Tessera in front of its BLAS and LAPACK.", flags);
  bool prints = false;
  std::string offload;
  command_line.flag("--report", prints, "Afterwards, say where the calls ran and why");
  command_line.choice(
      "--offload", offload, {dropin::offload_names.begin(), dropin::offload_names.end()},
      "Which calls Tessera takes (default: auto) [" + std::string(dropin::offload_variable) + ']');
  command_line.settings();
  command_line.takes_command();

  return command_line.run(argc, argv, [&] {
    const std::vector<std::string> command = command_line.command();
    command_line.export_settings();
    if (!offload.empty()) setenv(dropin::offload_variable, offload.c_str(), 1);
    const dropin::Settings settings = dropin::Settings::from_environment();
    if (!settings.error.empty()) refuse("{}", settings.error);
    preload_drop_in();
    const bool is_by_process = settings.report.find("%p") != std::string::npos;
    if (!prints && (settings.report.empty() || is_by_process)) become(command);
    if (is_by_process)
      refuse("--report cannot go with a {} for each process", dropin::report_variable);
    return static_cast<ExitStatus>(run_and_report(command, prints, settings.report));
  });
}
