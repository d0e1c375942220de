#include "drivers/support/driver.hpp"

#include <unistd.h>

#include "drivers/support/installation.hpp"
#include "drivers/support/memory.hpp"
#include "drivers/support/progress_bar.hpp"
#include "drivers/support/residual.hpp"

namespace tessera::drivers {
namespace {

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

bool has_other_ranks() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"},
                             [](const char* variable) {
                               const char* ranks = std::getenv(variable);
                               return ranks != nullptr && std::atoi(ranks) > 1;
                             });
}

Record breakdown_of(const Report& report) {
  Record rows = Record::array();
  for (const auto& [name, codelet] : report.codelets)
    for (const auto& [device, use] : {std::pair("cpu", codelet.cpu), {"gpu", codelet.gpu}})
      if (use.tasks > 0)
        rows.push_back({{"codelet", name},
                        {"device", device},
                        {"tasks", use.tasks},
                        {"seconds", use.seconds},
                        {"share", use.seconds / (report.cpu.seconds + report.all_gpus().seconds)},
                        {"gflops", use.flops / use.seconds / 1e9}});
  return rows;
}

}  // namespace

Driver::Driver(const std::string& routine, const std::string& description, std::string k_name)
    : command_line("tessera-" + routine, description, flags),
      routine_(routine),
      k_name_(std::move(k_name)) {
  command_line.problem();
  command_line.settings();
  command_line.text("-o,--output", "FILE", output, "Write the result to a .npy or .mtx file");
  command_line.count("--repeat", repeat_, 1, "Runs of each size (default: 1)");
  command_line.flag("--no-check", skip_check_, "Skip the residual check");
  command_line.flag("--breakdown", breakdown_, "Also print the devices' time by codelet");
  command_line.text("--simulate", "PLATFORM", platform, simulate_help);
  command_line.text("--grid", "PxQ", grid_name,
                    "Under MPI: the ranks' rows and columns (default: what sends least)");
}

int Driver::main(int argc, char** argv, const std::function<ExitStatus()>& program) {
  return command_line.run(argc, argv, [&] {
    const auto become = [&](const char* helper, const char* otherwise) -> ExitStatus {
      std::string path = installation() / "libexec" / helper;
      std::vector<char*> arguments{path.data(), routine_.data()};
      arguments.insert(arguments.end(), argv + 1, argv + argc + 1);
      execv(path.c_str(), arguments.data());
      refuse("{}", otherwise);
    };
    if (!platform.empty() && !grid_name.empty())
      refuse("--simulate is for one node, with no --grid");
    if (!platform.empty())
      return become("tessera-simulator", "--simulate needs a build with -DTESSERA_SIMULATION=ON");
    if (!grid_name.empty() || has_other_ranks())
      return become("tessera-distributed", "several ranks, or --grid, need a build with MPI");
    return program();
  });
}

std::vector<MatrixFile> Driver::open(const std::vector<std::string>& paths) const {
  if (!paths.empty() && flags.sizes.any()) refuse("give either files or sizes, not both");
  if (!output.empty()) require_writable(output);
  for (std::error_code missing; const std::string& path : paths)
    for (const auto& [what, written] :
         {std::pair("trace", flags.options.trace), {"graph", flags.options.graph}})
      if (std::filesystem::equivalent(path, written, missing))
        refuse("the {} would overwrite {}", what, path);
  refuse_matrix_name("--trace", flags.options.trace);
  refuse_matrix_name("--graph", flags.options.graph);
  if (flags.options.placement == Placement::direct &&
      !(flags.options.trace.empty() && flags.options.graph.empty()))
    refuse("direct placement has no tasks for a trace or a graph");
  return {paths.begin(), paths.end()};
}

void Driver::save(AnyMatrix result, bool as_vector) {
  if (output.empty()) return;
  if (has_failed_check_)
    return fail("the check has failed, so " + output + " is not written; --no-check writes it");
  write_matrix(output, result, as_vector);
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
  options.graph.clear();
  if (breakdown_ && flags.format == Format::csv) refuse("--breakdown has no CSV form");
  if (!start(options).gpus.empty()) small_workload(options);
  table_.emplace(flags.format, columns(k_name_));
  remark((platform.empty() ? "" : "SIMULATED: ") + describe_machine(options));
}

Record Driver::time(char type, Shape shape, double flops,
                    const std::function<Report(const Options&)>& call) const {
  ProgressBar bar;
  Options options = flags.options;
  options.progress = [&](double done) { bar.show(done); };
  const Report report = call(options);
  const double seconds = platform.empty() ? bar.seconds() : report.seconds;

  const DeviceUse gpus = report.all_gpus();
  const auto unless_zero = [](double value) { return value > 0 ? Record(value) : Record(); };
  Record record{{"routine", routine_},
                {"type", std::string(1, type)},
                {"m", shape.m},
                {"n", shape.n},
                {k_name_, shape.k},
                {"scheduler", options.scheduler},
                {"placement", name(options.placement)},
                {"ran_on", name(report.placement)},
                {"simulated", platform.empty() ? Record() : Record(platform)},
                {"tile", report.tile},
                {"seconds", seconds},
                {"gflops", flops / seconds / 1e9},
                {"residual", nullptr},
                {"passed", nullptr},
                {"tasks", {{"cpu", report.cpu.tasks}, {"gpu", gpus.tasks}}},
                {"bytes",
                 {{"cpu", report.cpu.bytes_received},
                  {"gpu", gpus.bytes_received},
                  {"between_gpus", report.bytes_between_gpus},
                  {"between_ranks", report.bytes_sent}}},
                {"flops",
                 {{"cpu", report.cpu.flops},
                  {"gpu", gpus.flops},
                  {"emulated", report.emulated_flops},
                  {"rejected", report.rejected_flops}}},
                {"lower_bound", unless_zero(report.lower_bound_seconds)}};
  if (breakdown_) record["breakdown"] = breakdown_of(report);
  return record;
}

void Driver::print(const Record& record) {
  table_.value().print(record);
  table_->remark_on_emulation(record["flops"]["emulated"].get<double>() / 1e12,
                              record["flops"]["rejected"].get<double>() / 1e12);
  if (!breakdown_ || flags.format != Format::table) return;
  Table parts(
      Format::table,
      {Column::of("codelet", 12, "/codelet"), Column::of("device", 6, "/device"),
       Column::of("tasks", 6, "/tasks"), Column::of("seconds", 9, "/seconds", "{:.5f}"),
       Column::percentage("share", "/share"), Column::of("GFLOP/s", 8, "/gflops", "{:.1f}")});
  for (const Record& row : record["breakdown"]) parts.print(row);
}

void Driver::judge(Record& record, double residual) {
  record["residual"] = residual;
  record["passed"] = passes(residual);
  if (passes(residual)) return;
  has_failed_check_ = true;
  status_ = bad_result;
}

void Driver::fail(const std::string& message) {
  fmt::print(stderr, "tessera-{}: {}\n", routine_, message);
  status_ = bad_result;
}

std::string describe_machine(const Options& options) {
  const Machine machine = start(options);
  return fmt::format(
      "Tessera {} on {} core{} of {} and {}", version(), machine.cores,
      machine.cores == 1 ? "" : "s", machine.cpu,
      machine.gpus.empty() ? "no GPU" : fmt::to_string(fmt::join(machine.gpus, ", ")));
}

}  // namespace tessera::drivers
