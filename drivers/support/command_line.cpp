#include "drivers/support/command_line.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>

#include "drivers/support/workloads.hpp"

namespace tessera::drivers {
namespace {

std::string with_default(const std::string& help, const std::string& value) {
  const bool is_told = value.empty() || help.find("(default") != std::string::npos;
  return is_told ? help : fmt::format("{} (default: {})", help, value);
}

class WithCommand : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App*, std::string name) const override {
    return "Usage: " + name + " [OPTIONS] PROGRAM [ARGUMENTS...]\n";
  }
};

}  // namespace

CommandLine::CommandLine(const std::string& program, const std::string& description,
                         CommonFlags& flags)
    : flags_(flags), app_(std::make_unique<CLI::App>(description, program)) {
  app_->set_version_flag("--version", fmt::format("{} {}", program, TESSERA_VERSION));
  app_->option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  auto* json = app_->add_flag_callback(
      "--json", [&] { flags.format = Format::json; }, "Print one JSON object a line");
  app_->add_flag_callback(
          "--csv", [&] { flags.format = Format::csv; }, "Print CSV")
      ->excludes(json);
}

CommandLine::~CommandLine() = default;

void CommandLine::text(const std::string& name, const std::string& value_name, std::string& value,
                       const std::string& help) {
  app_->add_option(name, value, help)->type_name(value_name);
}

void CommandLine::texts(const std::string& name, const std::string& value_name,
                        std::vector<std::string>& values, const std::string& help) {
  app_->add_option(name, values, help)->type_name(value_name)->take_all();
}

void CommandLine::choice(const std::string& name, std::string& value,
                         const std::vector<std::string>& choices, const std::string& help) {
  app_->add_option(name, value, with_default(help, value))
      ->transform(CLI::IsMember(choices, CLI::ignore_case))
      ->type_name("NAME");
}

void CommandLine::count(const std::string& name, Index& value, Index least,
                        const std::string& help) {
  constexpr Index most = 1'000'000;
  app_->add_option(name, value, with_default(help, std::to_string(value)))
      ->check(CLI::Range(least, most).description(""))
      ->type_name("N");
}

void CommandLine::flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

void CommandLine::problem() {
  text("-n", "SIZES", flags_.sizes.n,
       "Columns: 4096, or 1000,3000, or 1024:8192 by doubling, or 1000:5000:500");
  text("-m", "SIZES", flags_.sizes.m, "Rows (default: as -n)");
  app_->add_option_function<std::string>(
          "--type", [this](const std::string& letter) { flags_.type = letter.front(); },
          "Float, double, or complex of either (default: d, or that of any files)")
      ->transform(CLI::IsMember({"s", "d", "c", "z"}, CLI::ignore_case))
      ->type_name("NAME");
  app_->add_option("--seed", flags_.seed, "Seed of the generated matrices (default: 1)")
      ->type_name("N");
}

void CommandLine::settings(const std::vector<std::string_view>& only) {
  for (const Setting& setting : tessera::settings()) {
    if (!only.empty() && std::find(only.begin(), only.end(), setting.flag) == only.end()) continue;
    settings_.push_back(setting);
    app_->add_option(fmt::format("--{}", setting.flag))
        ->description(fmt::format("{} [{}]", setting.help, setting.variable))
        ->type_name(std::string(setting.value_name))
        ->group("Runtime");
  }
}

void CommandLine::product(ProductForm& form) {
  text("-k", "SIZES", flags_.sizes.k, "Inner size of the product (default: as -n)");
  const auto add_op = [&](const char* name, Op& op, const char* help) {
    const std::map<std::string, Op> ops{
        {"n", Op::none}, {"t", Op::transpose}, {"c", Op::conjugate_transpose}};
    app_->add_option_function<std::string>(
            name, [&op, ops](const std::string& letter) { op = ops.at(letter); }, help)
        ->transform(CLI::IsMember(ops, CLI::ignore_case))
        ->type_name("NAME");
  };
  add_op("--transa", form.op_a, "Use A as it is (default), transposed, or conjugate-transposed");
  add_op("--transb", form.op_b, "The same for B");
  app_->add_option("--alpha", form.alpha, "Factor of A B (default: 1)")->type_name("X");
  app_->add_option("--beta", form.beta, "Factor of C (default: 1)")->type_name("X");
}

void CommandLine::sweep(const std::string& flag, std::vector<std::string>& values) {
  sweeps_[flag] = &values;
  CLI::Option* option = app_->get_option(flag);
  option->type_name(option->get_type_name() + ",...")->delimiter(',')->take_all();
  if (values.empty()) return;
  // These prevail over the setting's own default and its variable.
  std::string help = option->get_description();
  help.erase(help.rfind(" ["));
  constexpr std::string_view mark = " (default)";
  if (const auto at = help.find(mark); at != std::string::npos) help.erase(at, mark.size());
  option->description(with_default(help, fmt::to_string(fmt::join(values, ","))));
}

void CommandLine::takes_command() {
  for (const char* format : {"--json", "--csv"}) app_->remove_option(app_->get_option(format));
  app_->prefix_command()->formatter(std::make_shared<WithCommand>());
}

std::vector<std::string> CommandLine::command() const {
  std::vector<std::string> words = app_->remaining();
  if (!words.empty() && words.front() == "--") words.erase(words.begin());
  if (words.empty()) refuse("give a program to run (see --help)");
  if (words.front().starts_with('-')) refuse("{} is not an option (see --help)", words.front());
  return words;
}

void CommandLine::export_settings() const {
  for (const Setting& setting : settings_) {
    const std::string variable(setting.variable);
    for (const std::string& value : app_->get_option(fmt::format("--{}", setting.flag))->results())
      setenv(variable.c_str(), value.c_str(), 1);
    // The program may change its folder, and must not then overwrite a file there.
    const char* value = std::getenv(variable.c_str());
    if ((setting.value_name == "FILE" || setting.value_name == "FOLDER") && value && *value != '\0')
      setenv(variable.c_str(), std::filesystem::absolute(value).c_str(), 1);
  }
}

bool CommandLine::given(const std::string& name) const { return app_->count(name) > 0; }

void CommandLine::apply_settings() {
  flags_.options = default_options();
  for (const Setting& setting : settings_) {
    const std::string flag = fmt::format("--{}", setting.flag);
    if (!given(flag)) continue;
    const std::vector<std::string>& values = app_->get_option(flag)->results();
    const auto swept = sweeps_.find(flag);
    if (swept != sweeps_.end()) *swept->second = values;
    try {
      Options unused;
      for (const std::string& value : values)
        setting.parse(swept == sweeps_.end() ? flags_.options : unused, value);
    } catch (const std::invalid_argument& error) {
      refuse("{}: {}", flag, error.what());
    }
  }
}

int CommandLine::run(int argc, const char* const* argv,
                     const std::function<ExitStatus()>& program) {
  const auto complain = [this](std::string_view message) {
    fmt::print(stderr, "{}: {}\n", app_->get_name(), message);
    return bad_input;
  };
  try {
    app_->parse(argc, argv);
    apply_settings();
    return program();
  } catch (const CLI::Success& request) {
    return app_->exit(request);
  } catch (const CLI::ParseError& error) {
    return complain(fmt::format("{} (see --help)", error.what()));
  } catch (const std::bad_alloc&) {
    return complain("out of memory");
  } catch (const std::exception& error) {
    return complain(error.what());
  }
}

}  // namespace tessera::drivers
