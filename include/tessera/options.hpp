#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tessera/export.hpp>
#include <tessera/matrix_view.hpp>
#include <vector>

namespace tessera {

/// Where tasks may run.
enum class Placement {
  automatic,  ///< The planner narrows the choice.
  hybrid,     ///< Every task on any core or GPU.
  direct,     ///< No tasks: one kernel on the calling thread.
  cpu,        ///< All on the host.
  gemm,       ///< Products on the GPUs, the rest on the host.
  update,     ///< Row swaps, triangular solves and products on the GPUs, the panel on the host.
  gpu,        ///< All on the GPUs.
};

/// Whether large double products may be built from 8-bit integer ones, where a guard proves it
/// safe.
enum class Emulation {
  automatic,  ///< Where the models expect a gain.
  never,
  always,  ///< At any size and cost, even on cores: for tests.
};

/// The folder `tessera` in the user's cache, or empty for a user who has none.
TESSERA_API const std::string& default_cache_dir();

/// A process's place among those that divide a node's cores and GPUs.
struct Share {
  Index rank = 0;
  Index ranks = 1;

  bool operator==(const Share&) const = default;
};

/// How one call runs. What is left unset, Tessera chooses.
struct Options {
  std::optional<Index> tile;        ///< Edge of a tile, in elements.
  std::optional<Index> cpus;        ///< Cores to use, for every purpose together.
  std::optional<Index> gpus;        ///< GPUs to use.
  std::optional<Index> streams;     ///< Workers on each GPU, from 1 to 4.
  std::optional<Index> gpu_memory;  ///< Bytes that a call's tiles may take on each GPU.
  std::vector<Index> gpu_list{};    ///< CUDA's numbers of the GPUs to choose from.
  Share share{};                    ///< Of the GPUs, and of the cores unless `cpus` is set.
  std::string scheduler = "tessera";
  Placement placement = Placement::automatic;
  Emulation emulation = Emulation::automatic;
  std::string trace;  ///< File to write the call's timeline to.
  std::string graph;  ///< File to write the call's task graph to.
  /// Where learned models are kept; nowhere if empty.
  std::string cache_dir = default_cache_dir();

  /// Called on the calling thread, about ten times a second, with the share of the work done.
  std::function<void(double)> progress;
};

/// One member of Options as a command-line flag and as an environment variable.
struct Setting {
  std::string_view flag;  ///< Without the dashes.
  std::string_view variable;
  std::string_view value_name;
  std::string_view help;
  /// Throws std::invalid_argument, saying what was expected.
  void (*parse)(Options& options, std::string_view text);
};

TESSERA_API std::span<const Setting> settings();

/// The options that the environment asks for, read once. Copy them to change some.
TESSERA_API const Options& default_options();

/// The names that Options::scheduler takes.
TESSERA_API std::span<const std::string_view> schedulers();

/// The word that selects a placement in flags and variables.
TESSERA_API std::string_view name(Placement placement);

}  // namespace tessera
