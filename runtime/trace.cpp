#include "runtime/trace.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <ostream>

namespace tessera::runtime {

void write_trace(std::span<const Span> timeline, std::ostream& out) {
  struct Lane {
    int id;
    Span::Time free_from;
  };
  std::map<std::string, Lane> lanes;
  for (const Span& span : timeline) lanes[span.lane];

  auto events = nlohmann::json::array();
  for (int id = 1; auto& [name, lane] : lanes) {
    lane.id = id++;
    events.push_back({{"ph", "M"},
                      {"name", "thread_name"},
                      {"pid", 1},
                      {"tid", lane.id},
                      {"args", {{"name", name}}}});
  }
  for (const Span& span : timeline) {
    // Copies queue up; each one's own time starts when the one before it ends.
    Lane& lane = lanes[span.lane];
    const Span::Time start = std::max(span.start, lane.free_from);
    lane.free_from = span.end;
    events.push_back({{"ph", "X"},
                      {"name", span.name},
                      {"pid", 1},
                      {"tid", lane.id},
                      {"ts", start.count()},
                      {"dur", (span.end - start).count()}});
  }
  out << nlohmann::json{{"traceEvents", std::move(events)}} << '\n';
}

}  // namespace tessera::runtime
