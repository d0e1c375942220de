#include "runtime/spread/dispatch.hpp"

#include "runtime/engine.hpp"
#include "runtime/planner/placement.hpp"

namespace tessera::runtime {

Report dispatch(Cluster& cluster, const Problem& problem, const std::vector<Sheet*>& sheets,
                Options options, const std::function<void()>& algorithm) {
  const detail::Network::Place& place = cluster.place();
  // A launcher also knows of ranks outside the communicator.
  if (options.share.ranks < place.share.ranks) options.share = place.share;
  for (std::string* path : {&options.trace, &options.graph})
    if (!path->empty()) *path += '.' + std::to_string(place.rank);

  std::optional<Session> session;
  Demand demand{Placement::cpu, sheets.front()->rows.block,
                problem.flops() / (place.rows * place.columns)};
  demand.sends_messages = place.rows * place.columns > 1;
  cluster.together([&] {
    if (!Session::can_open()) throw std::runtime_error("the runtime is not available here");
    const Engine& engine = session.emplace(options).engine();
    const Problem share{problem.routine, problem.precision, ceil_div(problem.m, place.rows),
                        ceil_div(problem.n, place.columns), problem.k};
    if (options.placement != Placement::direct &&
        (!problem.is_columnar() || demand.tile <= widest_lu_tile))
      demand.placement =
          choose_placement(share, options.placement, Latitude::tasks, engine).placement;
  });
  const auto from_the_start = [&] {
    for (Sheet* sheet : sheets) sheet->rewind();
    algorithm();
  };
  return cluster.run(from_the_start, demand, session->engine(), options);
}

}  // namespace tessera::runtime
