// soak: many random calls from several threads, which must all be right and leave no memory behind.
#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <tessera/machine.hpp>
#include <thread>

#include "benchmarks/gpu_memory.hpp"
#include "benchmarks/random_call.hpp"
#include "drivers/support/driver.hpp"
#include "drivers/support/residual.hpp"
#include "runtime/arithmetic.hpp"

namespace tessera::benchmarks {
namespace {

using namespace drivers;

/// In MiB. The models go on filling up for a while, and CUDA loads each kernel at its first use.
constexpr std::array allowed_growth{std::pair("heap", 16), std::pair("resident", 64),
                                    std::pair("gpu", 32)};

Record memory_in_use(bool has_gpu) {
  // The library keeps GPU memory for two idle seconds.
  if (has_gpu) std::this_thread::sleep_for(std::chrono::seconds(3));
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return {{"heap", 1.0 * (heap.uordblks + heap.hblkhd) / MiB},
          {"resident", pages * getpagesize() / MiB},
          {"gpu", has_gpu ? gpu_memory_in_use() / MiB : 0}};
}

class Soak {
 public:
  Soak() {
    command_line.count("--calls", calls_, 4, "Calls, of which the first quarter warm up");
    command_line.count("--threads", threads_, 1, "Threads that call");
    command_line.count("--largest", largest_, 1, "Largest size");
    command_line.count("--seed", first_seed_, 0, "Seed of the first call");
    command_line.settings();
  }

  ExitStatus run() {
    has_gpu_ = !start(flags.options).gpus.empty();
    Table table(flags.format,
                {Column::of("calls", 7, "/calls"), Column::of("on GPUs", 7, "/on_gpus"),
                 Column::of("wrong", 5, "/wrong"), Column::of("heap MiB", 9, "/heap", "{:.1f}"),
                 Column::of("resident MiB", 12, "/resident", "{:.1f}"),
                 Column::of("GPU MiB", 9, "/gpu", "{:.1f}")});
    table.remark(describe_machine(flags.options));
    std::vector<Record> quarters;
    for (Index quarter = 0; quarter < 4; ++quarter) {
      make_calls(calls_ * quarter / 4, calls_ * (quarter + 1) / 4);
      Record& record = quarters.emplace_back(memory_in_use(has_gpu_));
      record["calls"] = calls_ * (quarter + 1) / 4;
      record["on_gpus"] = on_gpus_.load();
      record["wrong"] = wrong_.load();
      table.print(record);
    }
    return !has_grown(quarters.front(), quarters.back()) && wrong_ == 0 ? success : bad_result;
  }

  CommonFlags flags;
  CommandLine command_line{"soak",
                           "Makes random calls from several threads. Fails if a result is wrong,\n"
                           "or if the memory in use grows after the warm-up.",
                           flags};

 private:
  void make_calls(Index first, Index end) {
    std::atomic<Index> next = first;
    std::vector<std::jthread> threads(threads_);
    for (std::jthread& thread : threads)
      thread = std::jthread([&] {
        for (Index call = next++; call < end; call = next++)
          judge(make_random_call(first_seed_ + call, largest_, has_gpu_, flags.options));
      });
  }

  void judge(const CheckedCall& call) {
    on_gpus_ += call.used_gpu;
    if (passes(call.residual)) return;
    ++wrong_;
    fmt::print(stderr, "soak: {}: the residual is {:.3g}\n", call.description, call.residual);
  }

  static bool has_grown(const Record& before, const Record& after) {
    bool any = false;
    for (const auto& [kind, allowed] : allowed_growth)
      if (const double growth = after[kind].get<double>() - before[kind].get<double>();
          growth > allowed) {
        fmt::print(stderr, "soak: {} memory has grown by {:.1f} MiB\n", kind, growth);
        any = true;
      }
    return any;
  }

  Index calls_ = 10'000;
  Index threads_ = 8;
  Index largest_ = 2000;
  Index first_seed_ = 1;
  bool has_gpu_ = false;
  std::atomic<Index> on_gpus_ = 0;
  std::atomic<Index> wrong_ = 0;
};

}  // namespace
}  // namespace tessera::benchmarks

int main(int argc, char** argv) {
  // Each thread's heap would otherwise keep up to 64 MiB that malloc_trim cannot reach.
  mallopt(M_TRIM_THRESHOLD, tessera::MiB);
  tessera::benchmarks::Soak soak;
  return soak.command_line.run(argc, argv, [&] { return soak.run(); });
}
