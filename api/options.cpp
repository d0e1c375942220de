#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <tessera/options.hpp>

#include "runtime/plain_text.hpp"
#include "runtime/schedulers.hpp"

namespace tessera {
namespace {

constexpr auto placement_names =
    std::to_array<std::string_view>({"auto", "hybrid", "direct", "cpu", "gemm", "update", "gpu"});

[[noreturn]] void expected(const std::string& what, std::string_view text) {
  throw std::invalid_argument("expected " + what + ", not '" + std::string(text) + "'");
}

Index parse_count(std::string_view text, Index least) {
  text = runtime::trimmed(text);
  Index value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || value < least)
    expected("a whole number of at least " + std::to_string(least), text);
  return value;
}

std::vector<Index> parse_list(std::string_view text) {
  std::vector<Index> list;
  for (std::size_t first = 0, end = 0; first <= text.size(); first = end + 1) {
    end = std::min(text.find(',', first), text.size());
    list.push_back(parse_count(text.substr(first, end - first), 0));
  }
  return list;
}

Index parse_bytes(std::string_view text) {
  text = runtime::trimmed(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const std::string unit = runtime::as_keyword({end, text.end()});

  const std::array<std::string, 5> prefixes{"", "k", "m", "g", "t"};
  for (const std::string& prefix : prefixes) {
    const bool matches = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (matches && error == std::errc{} && value >= 0 && value < 0x1p62)
      return static_cast<Index>(value);
    value *= 1024;
  }
  expected("a size such as 512M or 6G", text);
}

Placement parse_placement(std::string_view text) {
  const auto* found = std::ranges::find(placement_names, runtime::as_keyword(text));
  if (found == placement_names.end())
    expected("auto, hybrid, direct, cpu, gemm, update or gpu", text);
  return static_cast<Placement>(found - placement_names.begin());
}

Emulation parse_emulation(std::string_view text) {
  const std::string name = runtime::as_keyword(text);
  if (name == "auto") return Emulation::automatic;
  if (name == "never") return Emulation::never;
  if (name == "always") return Emulation::always;
  expected("auto, never or always", text);
}

std::string parse_scheduler(std::string_view text) {
  std::string name = runtime::as_keyword(text);
  if (!runtime::is_scheduler(name)) expected("one of " + runtime::scheduler_list(), text);
  return name;
}

constexpr auto table = std::to_array<Setting>({
    {"tile", "TESSERA_TILE", "N", "Edge of a tile (default: chosen for each call)",
     [](Options& options, std::string_view text) { options.tile = parse_count(text, 1); }},
    {"cpus", "TESSERA_CPUS", "N", "Cores to use (default: all)",
     [](Options& options, std::string_view text) { options.cpus = parse_count(text, 1); }},
    {"gpus", "TESSERA_GPUS", "N", "Most GPUs to use (default: all)",
     [](Options& options, std::string_view text) { options.gpus = parse_count(text, 0); }},
    {"gpu-list", "TESSERA_GPU_LIST", "N,...", "The GPUs to choose from, by CUDA's numbers",
     [](Options& options, std::string_view text) { options.gpu_list = parse_list(text); }},
    {"streams", "TESSERA_STREAMS", "N", "Workers on each GPU, from 1 to 4 (default: 4)",
     [](Options& options, std::string_view text) { options.streams = parse_count(text, 1); }},
    {"gpu-memory", "TESSERA_GPU_MEMORY", "SIZE",
     "Memory for tiles on each GPU, such as 6G (default: what is free)",
     [](Options& options, std::string_view text) { options.gpu_memory = parse_bytes(text); }},
    {"sched", "TESSERA_SCHED", "NAME",
     "Scheduler: tessera (default) or one of StarPU's, such as dmdas or lws",
     [](Options& options, std::string_view text) { options.scheduler = parse_scheduler(text); }},
    {"placement", "TESSERA_PLACEMENT", "WHERE",
     "Where tasks may run: auto (default), hybrid, direct, cpu, gemm, update or gpu",
     [](Options& options, std::string_view text) { options.placement = parse_placement(text); }},
    {"emulation", "TESSERA_EMULATION", "WHEN",
     "Build large double products from 8-bit ones: auto (default), never or always",
     [](Options& options, std::string_view text) { options.emulation = parse_emulation(text); }},
    {"trace", "TESSERA_TRACE", "FILE", "Write the last call's timeline, for Perfetto",
     [](Options& options, std::string_view text) { options.trace = text; }},
    {"graph", "TESSERA_GRAPH", "FILE", "Write the last call's task graph, for Graphviz",
     [](Options& options, std::string_view text) { options.graph = text; }},
    {"cache-dir", "TESSERA_CACHE_DIR", "FOLDER",
     "Where learned models are kept (default: ~/.cache/tessera)",
     [](Options& options, std::string_view text) { options.cache_dir = text; }},
});

/// Open MPI, MPICH and Intel MPI, MVAPICH, Cray's launcher and Slurm each have their own words.
Share share_from_launcher() {
  for (const auto& [rank_variable, ranks_variable] :
       {std::pair("OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"),
        {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
        {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
        {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
        {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"}}) {
    const char* rank = std::getenv(rank_variable);
    const char* ranks = std::getenv(ranks_variable);
    if (rank == nullptr || ranks == nullptr) continue;
    // Slurm lists every node, as in "4(x2),3". The first is the fullest.
    const Index place = std::max(std::atoi(rank), 0);
    return {place, std::max<Index>(std::atoi(ranks), place + 1)};
  }
  return {};
}

Options read_environment() {
  Options options;
  options.share = share_from_launcher();
  for (const Setting& setting : table) {
    const std::string variable(setting.variable);
    const char* text = std::getenv(variable.c_str());
    try {
      if (text != nullptr && *text != '\0') setting.parse(options, text);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(variable + ": " + error.what());
    }
  }
  return options;
}

}  // namespace

std::span<const Setting> settings() { return table; }

std::span<const std::string_view> schedulers() { return runtime::schedulers; }

const std::string& default_cache_dir() {
  static const std::string& folder = *new std::string([]() -> std::string {
    for (const auto& [variable, below] : {std::pair("TESSERA_CACHE_DIR", ""),
                                          {"XDG_CACHE_HOME", "/tessera"},
                                          {"HOME", "/.cache/tessera"}})
      if (const char* base = std::getenv(variable); base != nullptr && *base != '\0')
        return base + std::string(below);
    return "";
  }());
  return folder;
}

const Options& default_options() {
  // Never destroyed: other threads may still be calling at exit.
  static const Options& options = *new Options(read_environment());
  return options;
}

std::string_view name(Placement placement) {
  return placement_names.at(static_cast<std::size_t>(placement));
}

}  // namespace tessera
