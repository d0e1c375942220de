#include "dropin/report.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

namespace tessera::dropin {
namespace {

using Json = nlohmann::ordered_json;

template <class Enum>
Enum named(const auto& names, const Json& name) {
  const auto* found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) throw std::invalid_argument("a report has the unknown " + name.dump());
  return static_cast<Enum>(found - names.begin());
}

/// Bounded, so that it converts to an integer.
double amount(const Json& record, const char* key) {
  const double value = record.at(key);
  if (value < 0 || value > 0x1p53)
    throw std::invalid_argument(std::string("a report's ") + key + " is out of range");
  return value;
}

}  // namespace

Index size_class(const Problem& problem) {
  const Index least = std::min({problem.m, problem.n, problem.factors() ? problem.n : problem.k});
  return least < 16 ? 0 : static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(least)));
}

Json Tally::to_json() const {
  Json routines = Json::object();
  double in_blas = 0;
  for (const auto& [kind, sum] : sums) {
    Json& routine = routines[kind.routine];
    if (routine.is_null()) routine = Json::object();
    const Index offloaded = kind.place == Place::own_blas ? 0 : sum.calls;
    routine["calls"] = routine.value("calls", Index{0}) + sum.calls;
    routine["offloaded"] = routine.value("offloaded", Index{0}) + offloaded;
    routine["seconds"] = routine.value("seconds", 0.0) + sum.seconds;
    routine["classes"].push_back({{"size", kind.size},
                                  {"calls", sum.calls},
                                  {"seconds", sum.seconds},
                                  {"where", place_names[static_cast<int>(kind.place)]},
                                  {"why", reason_names[static_cast<int>(kind.reason)]}});
    in_blas += sum.seconds;
  }
  return {{"seconds", run_seconds},
          {"blas_seconds", in_blas},
          {"could_gain_seconds", could_gain_seconds},
          {"emulated_teraflops", emulated_teraflops},
          {"rejected_teraflops", rejected_teraflops},
          {"error", error.empty() ? Json() : Json(error)},
          {"routines", routines}};
}

void Tally::add(const Json& report) try {
  run_seconds += amount(report, "seconds");
  could_gain_seconds += amount(report, "could_gain_seconds");
  emulated_teraflops += amount(report, "emulated_teraflops");
  rejected_teraflops += amount(report, "rejected_teraflops");
  if (error.empty() && !report.at("error").is_null()) error = report.at("error");
  for (const auto& [name, routine] : report.at("routines").items())
    for (const Json& row : routine.at("classes")) {
      Sum& sum =
          sums[{name, std::llround(amount(row, "size")), named<Place>(place_names, row.at("where")),
                named<Reason>(reason_names, row.at("why"))}];
      sum.calls += std::llround(amount(row, "calls"));
      sum.seconds += amount(row, "seconds");
    }
} catch (const Json::exception& error) {
  throw std::invalid_argument(std::string("a report is damaged: ") + error.what());
}

}  // namespace tessera::dropin
