#pragma once

#include <hwloc.h>

#include <memory>
#include <string>
#include <tessera/matrix_view.hpp>

namespace tessera::runtime {

/// The cores that this process may use, after cgroups, taskset and MPI launchers have had their say.
class Topology {
 public:
  Topology();

  [[nodiscard]] Index cores() const;
  [[nodiscard]] std::string cpu_name() const;

  /// Lets the calling thread, and those it starts, run on any of the cores.
  void bind_anywhere() const;
  /// Keeps the calling thread on the socket of a PCI device, if the process has cores there.
  void bind_near(const std::string& pci_address) const;

 private:
  using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

  std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> topology_;
  CpuSet allowed_{hwloc_bitmap_alloc(), hwloc_bitmap_free};
};

}  // namespace tessera::runtime
