#include "runtime/models/models.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "runtime/simulation.hpp"

namespace tessera::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::array cost_names{"upload", "exchange", "task-cpu", "task-gpu"};
/// Costs are kept as the time of a million bytes or tasks.
constexpr Dimensions million{1024, 1024, 1};

Specification core_specification(const std::string& cpu) {
  double flops = 20e9;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) flops = 35e9;
  if (__builtin_cpu_supports("avx512f") || simulated) flops = 60e9;
#endif
  return {cpu, 2 * flops, flops, 7e9, 1e-6, 4e-6};
}

fs::path shipped_models() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&shipped_models), &library);
  std::error_code ignored;
  return fs::weakly_canonical(library.dli_fname, ignored).parent_path() / TESSERA_SHIPPED_MODELS;
}

}  // namespace

Models::Models(const std::string& cpu, Index cores, std::span<const std::unique_ptr<Gpu>> gpus,
               fs::path cache)
    : cache_(std::move(cache)) {
  std::vector<fs::path> roots{shipped_models()};
  if (!cache_.empty()) roots.push_back(cache_);

  const Specification core = core_specification(cpu);
  by_device_.push_back(&kinds_.emplace_back(core, false, roots));
  std::string machine = std::to_string(cores) + " x " + cpu;
  double bus = 0;
  for (const auto& gpu : gpus) {
    const Specification& specification = gpu->properties().specification;
    const auto kind = std::find_if(kinds_.begin(), kinds_.end(), [&](const DeviceModel& kind) {
      return kind.specification().name == specification.name;
    });
    if (kind == kinds_.end()) machine += " " + specification.name;
    by_device_.push_back(kind == kinds_.end() ? &kinds_.emplace_back(specification, true, roots)
                                              : &*kind);
    bus = std::max(bus, gpu->properties().bus_bytes_per_second);
  }
  if (gpus.size() > 1) machine += " x " + std::to_string(gpus.size());
  machine_ = std::make_unique<Ledger>(machine, false,
                                      simulated ? std::span<fs::path>() : std::span(roots));
  const double copying = std::max<double>(cores - std::ssize(gpus), 1) * core.bytes_per_second;
  assumed_bytes_per_second_ = gpus.empty() ? copying : std::min(bus, copying);
  look_up_costs();
}

double Models::assumed(Cost cost) const {
  if (cost == Cost::cpu_task) return 5e-6;
  if (cost == Cost::gpu_task) return 29e-6;
  return 1 / assumed_bytes_per_second_;
}

void Models::look_up_costs() {
  for (int cost = 0; cost < std::ssize(costs_); ++cost)
    costs_[cost] = machine_->estimate(cost_names[cost], million, [&](Dimensions size) {
      return size.fmas() * assumed(static_cast<Cost>(cost));
    }) / million.fmas();
}

void Models::record(Cost cost, double seconds) {
  machine_->record(cost_names[static_cast<int>(cost)], million, million.fmas() * seconds,
                   [](Dimensions size) { return size.fmas(); });
  look_up_costs();
}

std::vector<const Ledger*> Models::ledgers() const {
  std::vector<const Ledger*> all{machine_.get()};
  for (const DeviceModel& kind : kinds_) all.push_back(&kind.ledger());
  return all;
}

void Models::save() const noexcept try {
  if (cache_.empty() || simulated) return;
  for (const Ledger* ledger : ledgers()) ledger->save_changes(cache_);
} catch (const std::exception&) {
  // A full or read-only cache only makes the next process learn again.
}

void Models::forget() {
  if (!cache_.empty())
    for (const Ledger* ledger : ledgers()) fs::remove_all(ledger->folder_in(cache_));
  machine_->clear();
  look_up_costs();
  for (DeviceModel& kind : kinds_) kind.forget();
}

}  // namespace tessera::runtime
