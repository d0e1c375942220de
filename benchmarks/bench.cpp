// tessera-bench: times Tessera and its peers on the same matrices in one process.
#include "benchmarks/contest.hpp"
#include "benchmarks/host_product.hpp"
#include "benchmarks/mixed_batch.hpp"
#include "benchmarks/on_gpu.hpp"
#include "benchmarks/openblas.hpp"
#include "benchmarks/timing.hpp"
#include "drivers/support/driver.hpp"
#include "drivers/support/memory.hpp"

namespace tessera::benchmarks {
namespace {

using namespace drivers;

std::vector<Column> columns() {
  return {Column::of("routine", 10, "/routine"),
          Column::of("type", 4, "/type"),
          Column::of("m", 6, "/m"),
          Column::of("n", 6, "/n"),
          Column::of("k", 6, "/k"),
          Column::of("library", 21, "/library"),
          Column::of("setting", 25, "/setting"),
          Column::of("seconds", 9, "/seconds", "{:.3e}"),
          Column::of("GFLOP/s", 8, "/gflops", "{:.1f}"),
          Column::of("x best peer", 11, "/ratio", "{:.2f}"),
          Column::verdict()};
}

class Bench {
 public:
  Bench() {
    command_line.problem();
    command_line.settings();
    command_line.choice("routine", routine_,
                        {"gemm", "lu", "getrs", "symm", "hemm", "syrk", "herk", "syr2k", "her2k",
                         "trmm", "trsm", "potrf", "getri", "gemm-batch", "gesv-batch"},
                        "For lu and getrs, -k counts right-hand sides (default: 0 and 1). A batch "
                        "has -k items from -m to -n wide");
    command_line.flag("--mirrored", mirrored_,
                      "Take the upper triangle, and multiply or solve from the right");
    command_line.product(form_);
    command_line.choice("--memory", memory_, {"malloc", "fresh", "pinned", "resident"},
                        "Memory of the matrices. fresh is malloc with gemm's C untouched, and "
                        "needs --beta 0; the last two are for gemm and lu");
    command_line.count("--pad", padding_, 0, "Add this to each leading dimension");
    command_line.choice("--peers", peers_, {"all", "cpu", "gpu", "none", "placements", "native"},
                        "Which peers to time; placements are Tessera's own fixed ones, and native "
                        "is Tessera without emulation");
    command_line.flag("--graded", graded_,
                      "Grade the rows of gemm's B or lu's A, which emulation's guard rejects");
    command_line.texts("--openblas", "FILE", openblas_paths_,
                       "Threaded OpenBLAS libraries to time (default: libopenblas.so.0)");
    command_line.count("--repeat", rounds_, 1,
                       "Rounds in turn, of which each library's best counts");
    command_line.flag("--first-call", first_call_, "Also time the process's first call");
  }

  ExitStatus run() {
    const std::vector<Shape> shapes = choose_shapes();
    start_seconds_ = seconds_of([this] { machine_ = start(flags.options); });
    if (needs_gpu() && machine_.gpus.empty()) refuse("--memory {} needs a GPU", memory_);
    for (const std::string& path : openblas_paths_)
      if (peers_ == "all" || peers_ == "cpu") openblas_.emplace_back(path, machine_.cores);

    table_.emplace(flags.format, columns());
    table_->remark(describe_machine(flags.options));
    for (const Shape shape : shapes) with_type(type(), [&]<Scalar T>() { time<T>(shape); });
    return status_;
  }

  CommonFlags flags;
  CommandLine command_line{"tessera-bench",
                           "Times Tessera beside its peers, each at its best setting.", flags};

 private:
  [[nodiscard]] char type() const { return flags.type.value_or('d'); }
  [[nodiscard]] bool is_batch() const { return routine_.ends_with("batch"); }
  [[nodiscard]] bool solves() const { return routine_ == "lu" || routine_ == "getrs"; }
  [[nodiscard]] bool pinned() const { return memory_ == "pinned"; }
  [[nodiscard]] bool needs_gpu() const { return pinned() || memory_ == "resident"; }
  [[nodiscard]] bool has_gpu_peers() const {
    return !machine_.gpus.empty() && (peers_ == "all" || peers_ == "gpu");
  }

  std::vector<Shape> choose_shapes() {
    if (flags.sizes.k.empty() && (solves() || is_batch()))
      flags.sizes.k = is_batch() ? "200" : routine_ == "lu" ? "0" : "1";
    if (flags.sizes.m.empty() && is_batch()) flags.sizes.m = "8";
    std::vector<Shape> shapes = flags.sizes.shapes(is_batch() ? "2000" : "2048:8192");
    if (memory_ == "fresh" && (routine_ != "gemm" || form_.beta != 0))
      refuse("--memory fresh is for gemm with --beta 0");
    if (needs_gpu() && routine_ != "gemm" && !solves())
      refuse("--memory {} is for gemm and lu", memory_);
    if (routine_.starts_with("he") && (type() == 's' || type() == 'd'))
      refuse("{} needs --type c or z", routine_);
    return shapes;
  }

  template <Scalar T>
  void time(Shape shape) {
    if (routine_ == "gemm") return multiply<T>(shape);
    if (solves()) return solve<T>(shape);
    if (!is_batch()) return structured<T>(shape.n);
    routine_ == "gemm-batch" ? batch<T, Multiplication>(shape) : batch<T, Factorization>(shape);
  }

  template <Scalar T>
  std::vector<std::shared_ptr<void>> pin_if_asked(std::initializer_list<MatrixView<T>> matrices) {
    std::vector<std::shared_ptr<void>> pins;
    for (const MatrixView<T> matrix : matrices)
      if (pinned()) pins.push_back(GpuPeers<T>::pin(matrix));
    return pins;
  }

  template <Scalar T>
  void multiply(Shape shape) {
    const double bytes = Multiplication<T>::bytes(shape);
    require_memory(bytes, "the product");
    HostProduct<T> product{Multiplication<T>::random(form_, shape, flags.seed, padding_),
                           memory_ == "fresh"};
    if (graded_) Source<T>::of(product.b.view()).graded().copy_to(product.b);
    if (memory_ == "resident")
      return compare_resident("cuBLAS",
                              product.flops() / GpuPeers<T>::limits(product).resident_product,
                              [&] { return ResidentProduct<T>(product, flags.options); });
    const auto pins = pin_if_asked<T>({product.a, product.b, product.c});
    Contenders peers;
    if (has_gpu_peers()) peers = GpuPeers<T>::multiply(product, pinned());
    for (const OpenBlas& openblas : openblas_) peers.push_back(openblas.multiply(product));

    const double unread = form_.beta == 0 ? 1.0 * sizeof(T) * shape.m * shape.n : 0;
    compare(product, peers, bytes - unread, [&] { return GpuPeers<T>::limits(product); });
  }

  template <Scalar T>
  void solve(Shape shape) {
    const bool factor = routine_ == "lu";
    if (shape.m != shape.n && (shape.k > 0 || !factor)) refuse("a solve needs -m equal to -n");
    const double bytes = Factorization<T>::bytes(shape);
    require_memory(bytes, "the factorization");
    const auto compare_on = [&](auto system) {
      const auto pins = pin_if_asked<T>({system.lu, system.x});
      Contenders peers;
      if (has_gpu_peers()) peers = GpuPeers<T>::factor_and_solve(system, factor, pinned());
      for (const OpenBlas& blas : openblas_) peers.push_back(blas.factor_and_solve(system, factor));
      compare(system, peers, bytes, typical_limits<T>);
    };
    auto system = Factorization<T>::random(shape, flags.seed, padding_);
    if (graded_) system.a = system.a.graded();
    if (memory_ == "resident") {
      if (!factor || shape.k > 0) refuse("--memory resident times no solves");
      return compare_resident("cuSOLVER", GpuPeers<T>::resident_lu_seconds(system), [&] {
        return ResidentFactorization<T>{system, flags.options};
      });
    }
    factor ? compare_on(std::move(system)) : compare_on(Solve<T>(std::move(system), flags.options));
  }

  template <Scalar T>
  void structured(Index n) {
    require_memory(4.0 * sizeof(T) * n * n, routine_);
    Structured<T> work(routine_, n, mirrored_, flags.options);
    Contenders peers;
    if (has_gpu_peers()) peers = GpuPeers<T>::structured(work);
    for (const OpenBlas& blas : openblas_) peers.push_back(blas.structured(work));
    compare(work, peers, work.bytes_read(), typical_limits<T>);
  }

  template <Scalar T, template <class> class Item>
  void batch(Shape shape) {
    if (shape.m < 1 || shape.m > shape.n || shape.k < 1)
      refuse("a batch needs 1 <= -m <= -n, and an item");
    MixedBatch<T, Item> work(shape);
    Contenders peers;
    for (const OpenBlas& blas : openblas_)
      peers.push_back(blas.in_parallel_loop(work.items, [&blas](Item<T>& item) {
        if constexpr (MixedBatch<T, Item>::multiplies)
          return blas.multiply(item);
        else
          return blas.factor_and_solve(item, true);
      }));
    if (has_gpu_peers()) peers.push_back(GpuPeers<T>::in_a_loop(work.items));
    compare(work, peers, 0, typical_limits<T>);
  }

  template <Scalar T>
  static Limits typical_limits() {
    static const Limits limits = [] {
      auto product = Multiplication<T>::random({}, {8192, 8192, 8192}, 0);
      return GpuPeers<T>::limits(product);
    }();
    return limits;
  }

  /// The peer has been timed, and has given its GPU memory back.
  void compare_resident(const std::string& peer, double peer_seconds, auto make_workload) {
    auto work = make_workload();
    const std::function<void()> call = [&] { work.run(flags.options); };
    const Result ours = Contest(work, machine_.cores)
                            .measure({"Tessera", "", [&] { return std::cref(call); }}, INFINITY);
    for (const Result& result : {ours, Result{peer, "", peer_seconds, {}}})
      print(work.shape(), work.flops(), result, peer_seconds);
  }

  static Contender variant(std::string_view name, auto& workload, const Options& options) {
    auto call = [&workload, options] { workload.run(options); };
    return {fmt::format("Tessera, {}", name), "", [call] { return call; }};
  }

  /// Those that could not be within ten times the best are left out.
  Contenders fixed_placements(auto& workload) const {
    const std::pair<Placement, double> most_flops[] = {
        {Placement::direct, 3e9},  {Placement::cpu, 2e11},        {Placement::gemm, 1e12},
        {Placement::update, 1e12}, {Placement::hybrid, INFINITY}, {Placement::gpu, INFINITY}};
    Contenders rivals;
    for (const auto& [placement, limit] : most_flops) {
      const bool is_hopeless = workload.flops() > limit && !machine_.gpus.empty();
      if (is_hopeless || (placement > Placement::cpu && machine_.gpus.empty())) continue;
      Options options = flags.options;
      options.placement = placement;
      rivals.push_back(variant(name(placement), workload, options));
    }
    return rivals;
  }

  void compare(auto& workload, Contenders peers, double bytes_up, auto measure_limits) {
    if (peers_ == "placements") peers = fixed_placements(workload);
    if (peers_ == "native") {
      Options native = flags.options;
      native.emulation = Emulation::never;
      peers = {variant("native", workload, native)};
    }
    Report report;
    const std::function<void()> call = [&] { report = workload.run(flags.options); };
    std::vector<Result> results;
    if (std::exchange(first_call_, false)) {
      workload.reset();
      const double seconds = start_seconds_ + seconds_of(call);
      results.push_back({"Tessera, first call", "", seconds, passes(workload.residual())});
    }

    Contest contest(workload, machine_.cores);
    Result ours{"Tessera", "", INFINITY, {}};
    for (Index round = 0; round < rounds_; ++round) {
      const Result result =
          contest.measure({ours.name, "", [&] { return std::cref(call); }}, ours.seconds);
      if (result.seconds < ours.seconds) ours = result;
      for (const Contender& peer : peers) contest.enter_peer(peer);
    }
    ours.setting = fmt::format("tile {}, {}", report.tile, name(report.placement));
    if (report.emulated_flops + report.rejected_flops > 0)
      ours.setting += fmt::format(", {:.0f}% INT8", 100 * report.emulated_flops / workload.flops());
    results.push_back(ours);
    for (const auto& [name, result] : contest.peers()) results.push_back(result);
    if (has_gpu_peers() && bytes_up > 0)
      for (const Result& bound : bounds(measure_limits(), workload.flops(), bytes_up))
        results.push_back(bound);

    for (const Result& result : results)
      print(workload.shape(), workload.flops(), result, contest.best_peer_seconds());
  }

  void print(Shape shape, double flops, const Result& result, double best_peer) {
    if (result.passed == false) status_ = bad_result;
    table_->print({{"routine", routine_},
                   {"type", std::string(1, type())},
                   {"m", shape.m},
                   {"n", shape.n},
                   {"k", shape.k},
                   {"memory", memory_},
                   {"library", result.name},
                   {"setting", result.setting},
                   {"seconds", result.seconds},
                   {"gflops", flops / result.seconds / 1e9},
                   {"ratio", std::isinf(best_peer) ? Record() : Record(best_peer / result.seconds)},
                   {"passed", result.passed ? Record(*result.passed) : Record()}});
  }

  std::string routine_ = "gemm";
  ProductForm form_;
  std::string memory_ = "malloc";
  Index padding_ = 0;
  Index rounds_ = 1;
  std::string peers_ = "all";
  std::vector<std::string> openblas_paths_{"libopenblas.so.0"};
  bool mirrored_ = false;
  bool graded_ = false;
  bool first_call_ = false;

  Machine machine_;
  double start_seconds_ = 0;
  std::vector<OpenBlas> openblas_;
  std::optional<Table> table_;
  ExitStatus status_ = success;
};

}  // namespace
}  // namespace tessera::benchmarks

int main(int argc, char** argv) {
  tessera::benchmarks::Bench bench;
  return bench.command_line.run(argc, argv, [&] { return bench.run(); });
}
