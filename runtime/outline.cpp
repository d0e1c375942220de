#include "runtime/outline.hpp"

#include <algorithm>
#include <iomanip>
#include <ostream>
#include <set>
#include <stdexcept>

namespace tessera::runtime {

void Outline::add(const Task& task) {
  // With its place in the timeline, each takes about 700 bytes until the call ends.
  constexpr Index most_tasks = 4'000'000;
  const Index self = std::ssize(nodes_);
  if (self == most_tasks)
    throw std::runtime_error("a trace or a graph holds at most " + std::to_string(most_tasks) +
                             " tasks; take a larger tile");
  std::set<Index> before;
  for (const Run& run : task.operands)
    for (const Tile& tile : run.tiles) {
      Users& users = users_[&tile];
      if (run.access != Access::read && !users.readers.empty())
        before.insert(users.readers.begin(), users.readers.end());
      else if (users.writer)
        before.insert(*users.writer);
      if (run.access == Access::read)
        users.readers.push_back(self);
      else
        users = {self, {}};
    }
  before.erase(self);

  double start = 0;
  for (const Index other : before) start = std::max(start, nodes_[other].earliest_end);
  const Run& output = task.output();
  const Tile& corner = output.tiles.front();
  const std::string place =
      std::to_string(corner.slab->row + (&corner - corner.slab->tiles.data())) + ", " +
      std::to_string(corner.slab->column);
  nodes_.push_back({task.work.name + " (" + place + ")",
                    task.info.priority.critical,
                    start + (task.info.only_if ? 0 : least_seconds(task)),
                    {before.begin(), before.end()}});
  critical_path_ = std::max(critical_path_, nodes_.back().earliest_end);
  if (task.info.path == Path::native) area_ += task.info.flops() / peak_flops(task.info.precision);
  if (task.work.is_emulated && plan_.gpus() > 0)
    area_ += std::min(least_seconds(task) / plan_.gpus(),
                      task.info.flops() / peak_flops(task.info.precision));
}

double Outline::least_seconds(const Task& task) const {
  double least = INFINITY;
  // Idle cores help with a task.
  if (plan_.opens_cpus_to(task.info.role))
    least = models_.device(Seat::host).seconds(task.work) / plan_.crew.computing_cpus;
  for (int gpu = 0; gpu < plan_.gpus() && task.may_use_gpus; ++gpu)
    least = std::min(least, models_.device(gpu).seconds(task.work));
  return least;
}

double Outline::peak_flops(Precision precision) const {
  double flops = plan_.crew.computing_cpus * models_.device(Seat::host).flops(precision);
  for (int gpu = 0; gpu < plan_.gpus(); ++gpu) flops += models_.device(gpu).flops(precision);
  return flops;
}

void Outline::write_graphviz(std::ostream& out) const {
  out << "digraph tasks {\n  node [shape=box];\n";
  for (Index self = 0; const Node& node : nodes_) {
    out << "  " << self << " [label=" << std::quoted(node.label)
        << (node.critical ? ", color=red" : "") << "];\n";
    for (const Index other : node.predecessors) out << "  " << other << " -> " << self << ";\n";
    ++self;
  }
  out << "}\n";
}

}  // namespace tessera::runtime
