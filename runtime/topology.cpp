#include "runtime/topology.hpp"

#include <hwloc/linux.h>

#include <algorithm>
#include <stdexcept>

namespace tessera::runtime {

Topology::Topology() : topology_(nullptr, hwloc_topology_destroy) {
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  topology_.reset(topology);
  if (topology == nullptr || hwloc_topology_load(topology) != 0 ||
      hwloc_get_cpubind(topology, allowed_.get(), HWLOC_CPUBIND_PROCESS) != 0)
    throw std::runtime_error("hwloc cannot read this machine's topology");
}

Index Topology::cores() const {
  Index count = 0;
  hwloc_obj_t core = nullptr;
  while ((core = hwloc_get_next_obj_covering_cpuset_by_type(topology_.get(), allowed_.get(),
                                                            HWLOC_OBJ_CORE, core)) != nullptr)
    ++count;
  return std::max<Index>(count, 1);
}

std::string Topology::cpu_name() const {
  hwloc_obj_t package = hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_PACKAGE, 0);
  const char* name = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
  return name ? name : "unknown CPU";
}

void Topology::bind_anywhere() const {
  hwloc_set_cpubind(topology_.get(), allowed_.get(), HWLOC_CPUBIND_THREAD);
}

void Topology::bind_near(const std::string& pci_address) const {
  const CpuSet near(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  const std::string path = "/sys/bus/pci/devices/" + pci_address + "/local_cpus";
  hwloc_linux_read_path_as_cpumask(path.c_str(), near.get());
  hwloc_bitmap_and(near.get(), near.get(), allowed_.get());
  if (!hwloc_bitmap_iszero(near.get()))
    hwloc_set_cpubind(topology_.get(), near.get(), HWLOC_CPUBIND_THREAD);
}

}  // namespace tessera::runtime
