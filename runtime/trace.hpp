#pragma once

#include <chrono>
#include <span>
#include <string>

namespace tessera::runtime {

/// A task or a copy, timed from the start of its call.
struct Span {
  using Time = std::chrono::duration<double, std::micro>;

  std::string lane;
  std::string name;
  Time start;
  Time end;
};

/// Writes spans, given in the order of their ends, in the Trace Event format that Perfetto opens.
void write_trace(std::span<const Span> timeline, std::ostream& out);

}  // namespace tessera::runtime
