#include "drivers/compare/entrant.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "drivers/compare/child.hpp"
#include "runtime/temporary_folder.hpp"

namespace tessera::drivers {
namespace {

/// The first loads kernels, and the second teaches the models.
constexpr int calls_per_run = 3;

Timeline read_timeline(const std::filesystem::path& path) {
  std::map<int, std::string> lanes;
  Timeline timeline;
  // A call that is too small for tasks writes no trace.
  if (!std::filesystem::exists(path)) return timeline;
  for (const auto trace = nlohmann::json::parse(std::ifstream(path));
       const auto& event : trace["traceEvents"]) {
    if (event["ph"] == "M") {
      lanes[event["tid"]] = event["args"]["name"];
    } else {
      const double start = event["ts"];
      timeline[lanes[event["tid"]]].push_back(
          {event["name"], start, start + event["dur"].get<double>()});
    }
  }
  return timeline;
}

/// The share of the call in which a device ran no task, averaged over the cores or GPUs that ran
/// any. `kind` is "core" or "stream"; a GPU is idle only when all its streams are.
Record idle_share(const Timeline& timeline, const std::string& kind) {
  std::map<std::string, std::vector<Bar>> devices;
  for (const auto& [lane, bars] : timeline)
    if (const std::size_t found = lane.find(kind); found != std::string::npos) {
      auto& device = devices[kind == "core" ? lane : lane.substr(0, found)];
      device.insert(device.end(), bars.begin(), bars.end());
    }
  if (devices.empty()) return nullptr;

  double busy = 0;
  for (auto& [name, bars] : devices) {
    std::sort(bars.begin(), bars.end(), [](auto& a, auto& b) { return a.start < b.start; });
    for (double covered = 0; const Bar& bar : bars) {
      busy += std::max(0.0, bar.end - std::max(bar.start, covered));
      covered = std::max(covered, bar.end);
    }
  }
  return 1 - busy / (end_of(timeline) * devices.size());
}

}  // namespace

double end_of(const Timeline& timeline) {
  double end = 0;
  for (const auto& [lane, bars] : timeline) end = std::max(end, bars.back().end);
  return end;
}

Record Entrant::run(const std::vector<std::string>& more_flags) {
  if (failed()) return nullptr;
  std::vector<std::string> command = command_;
  command.insert(command.end(),
                 {"--json", "--graph", "", "--repeat", std::to_string(calls_per_run)});
  command.insert(command.end(), more_flags.begin(), more_flags.end());
  const ChildResult result = run_child(command, limit_);
  failure_ = result.failure;
  Record last;
  std::istringstream lines(result.output);
  for (std::string line; !failed() && std::getline(lines, line);) last = Record::parse(line);
  return last;
}

void Entrant::trace() {
  if (record_["placement"] == "direct") return;
  const runtime::TemporaryFolder folder;
  const auto path = folder.path() / "trace.json";
  const Record result = run({"--trace", path});
  if (result.is_null()) return;
  timeline_ = read_timeline(path);
  lower_bound_ = result["lower_bound"];
}

void Entrant::time() {
  if (Record result = run({"--trace", ""}); !result.is_null()) runs_.push_back(std::move(result));
  std::sort(runs_.begin(), runs_.end(),
            [](const Record& a, const Record& b) { return a["seconds"] < b["seconds"]; });
}

double Entrant::seconds() const {
  return failed() ? INFINITY : runs_[runs_.size() / 2]["seconds"].get<double>();
}

Record Entrant::summary() const {
  const Record none{{"cpu", nullptr}, {"gpu", nullptr}};
  Record record = record_;
  record.update(Record{{"seconds", nullptr},
                       {"gflops", nullptr},
                       {"spread", nullptr},
                       {"residual", nullptr},
                       {"passed", !failed()},
                       {"lower_bound", lower_bound_},
                       {"over_bound", nullptr},
                       {"tasks", none},
                       {"work", none},
                       {"bytes", {{"cpu", nullptr}, {"gpu", nullptr}, {"between_gpus", nullptr}}},
                       {"idle", none},
                       {"failure", failure_}});
  if (failed()) return record;

  const Record& median = runs_[runs_.size() / 2];
  for (const char* field : {"tile", "seconds", "gflops", "residual", "passed", "tasks", "bytes"})
    record[field] = median[field];
  record["spread"] =
      (runs_.back()["seconds"].get<double>() - runs_.front()["seconds"].get<double>()) / seconds();
  if (!lower_bound_.is_null()) record["over_bound"] = seconds() / lower_bound_.get<double>();
  const double on_cpu = median["flops"]["cpu"];
  if (const double all = on_cpu + median["flops"]["gpu"].get<double>(); all > 0)
    record["work"] = {{"cpu", on_cpu / all}, {"gpu", 1 - on_cpu / all}};
  record["idle"] = {{"cpu", idle_share(timeline_, "core")},
                    {"gpu", idle_share(timeline_, "stream")}};
  return record;
}

}  // namespace tessera::drivers
