#include "drivers/support/driver.hpp"

#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <tessera/machine.hpp>

#include "drivers/support/memory.hpp"
#include "drivers/support/residual.hpp"

namespace tessera::drivers {
namespace {

using Clock = std::chrono::steady_clock;

/// Appears on a terminal once a run has taken a second, and leaves no trace.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (drawn_) std::fputs("\r\033[K", stderr);
  }

  void show(double done) {
    constexpr int width = 40;
    const std::chrono::duration<double> elapsed = Clock::now() - start_;
    if (elapsed.count() < 1 || !isatty(STDERR_FILENO)) return;
    fmt::print(stderr, "\r[{:<{}}] {:3.0f}%  {:.0f} s", std::string(width * done, '#'), width,
               100 * done, elapsed.count());
    drawn_ = true;
  }

 private:
  Clock::time_point start_ = Clock::now();
  bool drawn_ = false;
};

std::vector<Column> columns(const std::string& k_name) {
  const auto bytes = [](const char* title, const char* device) {
    return Column{title, 9,
                  [=](const Record& record) { return format_bytes(record["bytes"][device]); }};
  };
  return {Column::of("type", 4, "/type"),
          Column::of("m", 6, "/m"),
          Column::of("n", 6, "/n"),
          Column::of(k_name, 6, "/" + k_name),
          Column::of("tile", 5, "/tile"),
          Column::of("seconds", 9, "/seconds", "{:.5f}"),
          Column::of("GFLOP/s", 8, "/gflops", "{:.1f}"),
          Column::of("residual", 8, "/residual", "{:.1e}"),
          Column::verdict(),
          Column::of("CPU tasks", 9, "/tasks/cpu"),
          Column::of("GPU tasks", 9, "/tasks/gpu"),
          bytes("to GPUs", "gpu"),
          bytes("to host", "cpu")};
}

}  // namespace

Driver::Driver(const std::string& routine, const std::string& description, std::string k_name)
    : command_line("tessera-" + routine, description, flags),
      routine_(routine),
      k_name_(std::move(k_name)) {
  command_line.text("-o,--output", "FILE", output, "Write the result to a .npy or .mtx file");
  command_line.count("--repeat", repeat_, 1, "Runs of each size (default: 1)");
  command_line.flag("--no-check", skip_check_, "Skip the residual check");
}

std::vector<MatrixFile> Driver::open(const std::vector<std::string>& paths) const {
  if (!paths.empty() && flags.sizes.any()) refuse("give either files or sizes, not both");
  if (!output.empty()) require_writable(output);
  for (std::error_code missing; const std::string& path : paths)
    if (std::filesystem::equivalent(path, flags.options.trace, missing))
      refuse("the trace would overwrite {}", path);
  return {paths.begin(), paths.end()};
}

std::vector<Shape> Driver::generated_shapes(std::string_view k_flag) const {
  std::vector<Shape> shapes = flags.sizes.shapes("4096", k_flag);
  if (shapes.size() > 1 && !output.empty()) refuse("-o holds one result, so give one size");
  return shapes;
}

char Driver::type_for(const std::vector<MatrixFile>& files) const {
  bool any_complex = false;
  bool all_single = !files.empty();
  for (const MatrixFile& file : files) {
    any_complex |= file.header().is_complex;
    all_single &= file.header().is_single;
  }
  return flags.type.value_or("dszc"[2 * any_complex + all_single]);
}

void Driver::warm_up(const std::function<void(const Options&)>& small_workload) {
  if (table_) return;
  Options options = flags.options;
  options.tile.reset();
  options.trace.clear();
  if (!start(options).gpus.empty()) small_workload(options);
  table_.emplace(flags.format, columns(k_name_));
  remark(describe_machine(options));
}

Record Driver::time(char type, Shape shape, double flops,
                    const std::function<Report(const Options&)>& call) const {
  ProgressBar bar;
  Options options = flags.options;
  options.progress = [&](double done) { bar.show(done); };
  const auto start = Clock::now();
  const Report report = call(options);
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();

  const DeviceUse gpus = report.all_gpus();
  return {{"routine", routine_},
          {"type", std::string(1, type)},
          {"m", shape.m},
          {"n", shape.n},
          {k_name_, shape.k},
          {"scheduler", options.scheduler},
          {"placement", name(options.placement)},
          {"tile", report.tile},
          {"seconds", seconds},
          {"gflops", flops / seconds / 1e9},
          {"residual", nullptr},
          {"passed", nullptr},
          {"tasks", {{"cpu", report.cpu.tasks}, {"gpu", gpus.tasks}}},
          {"bytes", {{"cpu", report.cpu.bytes_received}, {"gpu", gpus.bytes_received}}}};
}

void Driver::judge(Record& record, double residual) {
  record["residual"] = residual;
  record["passed"] = passes(residual);
  if (!passes(residual)) status_ = bad_result;
}

void Driver::fail(const std::string& message) {
  fmt::print(stderr, "tessera-{}: {}\n", routine_, message);
  status_ = bad_result;
}

}  // namespace tessera::drivers
