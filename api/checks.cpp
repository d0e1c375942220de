#include "api/checks.hpp"

#include <filesystem>
#include <stdexcept>

#include "runtime/resident.hpp"
#include "runtime/schedulers.hpp"

namespace tessera {
namespace {

/// In bytes.
struct Extent {
  Index start;
  Index height;
  Index pitch;
  Index columns;

  [[nodiscard]] Index end() const { return start + (columns - 1) * pitch + height; }
};

Extent extent_of(const detail::AnyMatrix& a) {
  const auto start = reinterpret_cast<std::intptr_t>(a.bytes.data);
  if (a.bytes.row_major) return {start, a.bytes.columns * a.element_size, a.bytes.ld, a.rows()};
  return {start, a.bytes.rows, a.bytes.ld, a.bytes.columns};
}

bool overlap(const Extent& a, const Extent& b) {
  if (a.end() <= b.start || b.end() <= a.start) return false;
  for (Index j = 0; j < a.columns; ++j) {
    const Index offset = a.start + j * a.pitch - b.start;
    const Index first_ending_after = offset < b.height ? 0 : (offset - b.height) / b.pitch + 1;
    if (first_ending_after < b.columns && first_ending_after * b.pitch < offset + a.height)
      return true;
  }
  return false;
}

}  // namespace

void Checks::options(const Options& options) const {
  const auto at_least = [this](const char* name, std::optional<Index> value, Index least) {
    if (value && *value < least)
      refuse(name,
             "is " + std::to_string(*value) + ", but must be at least " + std::to_string(least));
  };
  in_range("placement", options.placement, Placement::gpu, "a Placement");
  in_range("emulation", options.emulation, Emulation::always, "an Emulation");
  at_least("tile", options.tile, 1);
  at_least("cpus", options.cpus, 1);
  at_least("gpus", options.gpus, 0);
  for (const Index gpu : options.gpu_list) at_least("gpu_list", gpu, 0);
  at_least("share.rank", options.share.rank, 0);
  if (options.share.ranks <= options.share.rank) refuse("share.ranks", "must exceed share.rank");
  at_least("streams", options.streams, 1);
  if (options.streams > runtime::most_streams)
    refuse("streams", "is more than " + std::to_string(runtime::most_streams));
  at_least("gpu_memory", options.gpu_memory, 0);
  if (!runtime::is_scheduler(options.scheduler))
    refuse("scheduler", "is '" + options.scheduler + "', not one of " + runtime::scheduler_list());
  const auto place = [](const std::string& path) {
    return std::filesystem::absolute(path).lexically_normal();
  };
  if (!options.trace.empty() && !options.graph.empty() &&
      place(options.trace) == place(options.graph))
    refuse("graph", "would overwrite the trace");
}

void Checks::matrix(const char* name, const detail::AnyMatrix& a) const {
  const auto [rows, columns, ld] =
      std::tuple(a.rows(), a.bytes.columns, a.bytes.ld / a.element_size);
  if (rows < 0 || columns < 0) refuse(name, "has a negative size: " + shape(rows, columns));
  const auto [line, lines] =
      a.bytes.row_major ? std::pair(columns, rows) : std::pair(rows, columns);
  if (ld < line)
    refuse(name, "has a leading dimension of " + std::to_string(ld) + ", less than its " +
                     std::to_string(line) + (a.bytes.row_major ? " columns" : " rows"));
  if (a.bytes.empty()) return;
  if (a.bytes.data == nullptr && a.bytes.resident == nullptr) refuse(name, "has no data");
  if (static_cast<double>(a.bytes.ld) * lines > 0x1p62) refuse(name, "is larger than any memory");
  if (const auto* own = a.bytes.resident;
      own && (own->home().rows != a.bytes.rows || own->home().columns != columns || ld != rows))
    refuse(name, "is a Matrix whose sizes have been changed");
}

void Checks::apart(const char* name, const detail::AnyMatrix& output, const char* other_name,
                   const detail::AnyMatrix& other) const {
  if (output.bytes.empty() || other.bytes.empty()) return;
  if (output.bytes.resident || other.bytes.resident ? output.bytes.resident == other.bytes.resident
                                                    : overlap(extent_of(output), extent_of(other)))
    refuse(name, std::string("overlaps ") + other_name);
}

void Checks::room_for_pivots(const Operand<const Index>& ipiv, Index count) const {
  if (ipiv.resident != nullptr) size("ipiv", ipiv.rows, ipiv.columns, count, 1);
  column_major("ipiv", ipiv);
  if (const Index room = ipiv.empty() ? 0 : ipiv.rows; room < count)
    refuse("ipiv", "has " + std::to_string(room) + " elements, but needs " + std::to_string(count));
}

void Checks::pivots(std::span<const Index> ipiv) const {
  const Index count = std::ssize(ipiv);
  for (Index i = 0; i < count; ++i)
    if (ipiv[i] <= i || ipiv[i] > count)
      refuse("ipiv", "has " + std::to_string(ipiv[i]) + " at index " + std::to_string(i) +
                         ", where getrf gives " + std::to_string(i + 1) + " to " +
                         std::to_string(count));
}

std::string Checks::shape(Index rows, Index columns) {
  return std::to_string(rows) + " x " + std::to_string(columns);
}

void Checks::refuse(const char* name, const std::string& fault) const {
  const std::string item = item_ < 0 ? "" : ", item " + std::to_string(item_);
  throw std::invalid_argument(routine_ + item + ": " + name + " " + fault);
}

}  // namespace tessera
