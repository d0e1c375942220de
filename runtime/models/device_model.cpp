#include "runtime/models/device_model.hpp"

#include <algorithm>

#include "runtime/emulation.hpp"

namespace tessera::runtime {

DeviceModel::DeviceModel(const Specification& specification, bool is_gpu,
                         std::span<const std::filesystem::path> roots)
    : specification_(specification), ledger_(specification.name, is_gpu, roots) {
  for (const Precision precision : precisions) find_peak(precision);
}

double DeviceModel::seconds(const Work& work) const {
  return ledger_.estimate(
             work.name, work.size, [&](Dimensions at) { return formula(work, at); },
             work.is_opaque) +
         handicap(work.precision) * work.precision.flops_per_fma * work.size.fmas();
}

void DeviceModel::record(const Work& work, double seconds) {
  ledger_.record(work.name, work.size, seconds, [&](Dimensions at) { return formula(work, at); });
  if (work.name.ends_with("gemm")) find_peak(work.precision);
}

void DeviceModel::forget() {
  ledger_.clear();
  for (const Precision precision : precisions) find_peak(precision);
}

double DeviceModel::flops(Precision precision) const {
  return 1 / (1 / peaks_[precision.rank()] + handicap(precision));
}

double DeviceModel::formula(const Work& work, Dimensions size) const {
  if (work.is_emulated && specification_.integer_ops > 0)
    return specification_.launch_seconds +
           2 * emulation::planes(work.precision) * size.fmas() / specification_.integer_ops;
  const double elements = 2 * size.rows * size.columns + size.depth * (size.rows + size.columns);
  return specification_.launch_seconds +
         (work.pivots ? size.columns * specification_.pivot_seconds : 0) +
         std::max(size.fmas() * work.precision.flops_per_fma / peaks_[work.precision.rank()],
                  elements * work.precision.bytes / specification_.bytes_per_second);
}

double DeviceModel::handicap(Precision precision) const {
  if (!precision.is_double || specification_.double_limit == 0) return 0;
  return std::max(1 / specification_.double_limit - 1 / peaks_[precision.rank()], 0.0);
}

void DeviceModel::find_peak(Precision precision) {
  const double measured = ledger_.inspect([&](const Ledger::Histories& histories) {
    double best = 0;
    const auto products = histories.find(Work::product(precision, 0, 0, 0).name);
    if (products == histories.end()) return best;
    for (const History::Entry& entry : products->second.entries) {
      // A short or thin product says little about the arithmetic units.
      if (entry.seconds < 200e-6) continue;
      const Dimensions size = entry.size();
      if (std::min({size.rows, size.columns, size.depth}) >= 256)
        best = std::max(best, precision.flops_per_fma * size.fmas() / entry.seconds);
    }
    return best;
  });
  const double specified =
      precision.is_double ? specification_.double_flops : specification_.single_flops;
  peaks_[precision.rank()] = measured > 0 ? measured : specified;
}

}  // namespace tessera::runtime
