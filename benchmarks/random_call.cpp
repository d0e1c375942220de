#include "benchmarks/random_call.hpp"

#include <random>

#include "benchmarks/mixed_batch.hpp"
#include "benchmarks/peers.hpp"
#include "drivers/support/errors.hpp"
#include "runtime/arithmetic.hpp"

namespace tessera::benchmarks {
namespace {

using drivers::Shape;

constexpr auto routines = std::to_array<std::string_view>(
    {"gemm", "getrf", "getrs", "gesv", "posv", "symm", "hemm", "syrk", "herk", "syr2k", "her2k",
     "trmm", "trsm", "potrf", "getri", "resident gemm", "resident gesv", "gemm_batch",
     "gesv_batch"});

/// A product whose matrices are resident for the length of the call.
template <Scalar T>
struct LodgedProduct : Multiplication<T> {
  Report run(const Options& options) {
    Matrix<T> result(this->c);
    const Future call = gemm(this->op_a, this->op_b, this->alpha, Matrix<T>(this->a),
                             Matrix<T>(this->b), this->beta, result, options);
    result.copy_to(this->c);
    return call;
  }
};

template <Scalar T>
struct LodgedSystem : Factorization<T> {
  Report run(const Options& options) {
    Matrix<T> factors(this->lu);
    Matrix<T> solution(this->x);
    Matrix<Index> pivots(factors.rows, 1);
    const Future call = gesv(factors, pivots, solution, options);
    solution.copy_to(this->x);
    return call;
  }
};

template <Scalar T>
struct PositiveSystem : Factorization<T> {
  Report run(const Options& options) { return posv(uplo, this->lu, this->x, options); }

  Uplo uplo;
};

struct RandomCall {
  template <Scalar T>
  [[nodiscard]] std::pair<Report, double> make() const {
    const auto checked = [this](auto&& work) {
      work.reset();
      const Report report = work.run(options);
      return std::pair(report, work.residual());
    };
    const auto [m, n, k] = shape;
    const auto product = [this] { return Multiplication<T>::random(form, shape, seed, padding); };
    const auto system = [this](Shape size) {
      return Factorization<T>::random(size, seed, padding);
    };
    const Shape batch{std::min(m, n), std::max(m, n), 2 + padding};

    if (routine == "gemm") return checked(product());
    if (routine == "getrf") return checked(system({m, n, 0}));
    if (routine == "gesv") return checked(system({n, n, k}));
    if (routine == "getrs") return checked(Solve<T>(system({n, n, k}), options));
    if (routine == "resident gemm") return checked(LodgedProduct<T>{product()});
    if (routine == "resident gesv") return checked(LodgedSystem<T>{system({n, n, k})});
    if (routine == "gemm_batch") return checked(MixedBatch<T, Multiplication>(batch));
    if (routine == "gesv_batch") return checked(MixedBatch<T, Factorization>(batch));
    if (routine != "posv")
      return checked(Structured<T>(std::string(routine), n, mirrored, options));
    // What herk adds to is positive definite.
    const Structured<T> update("herk", n, mirrored, options);
    return checked(PositiveSystem<T>{
        {update.first_c, drivers::Source<T>::random(n, k, seed), padding}, update.uplo});
  }

  std::uint64_t seed;
  std::string_view routine;
  Shape shape;
  Index padding;
  drivers::ProductForm form;
  bool mirrored;
  const Options& options;
};

}  // namespace

CheckedCall make_random_call(std::uint64_t seed, Index largest, bool has_gpu, Options options) {
  std::mt19937_64 random(seed);
  const auto below = [&](Index end) { return static_cast<Index>(random() % end); };
  // Half the calls lie in the top three octaves, where the GPUs take part.
  const double least = below(2) == 0 ? 1 : std::max(largest / 8.0, 1.0);
  const auto size = [&]() -> Index {
    return std::llround(least * std::pow(largest / least, below(1001) / 1000.0));
  };
  const char type = "sdcz"[below(4)];
  const RandomCall call{seed,
                        routines[below(routines.size())],
                        {size(), size(), size()},
                        below(4),
                        {Op(below(3)), Op(below(3)), 1.5, below(3) - 1.0},
                        below(2) == 0,
                        options};
  const auto [m, n, k] = call.shape;

  using enum Placement;
  constexpr std::array placements{cpu, hybrid, gpu, update, gemm};
  if (options.placement == automatic && below(2) == 0)
    options.placement = placements[below(has_gpu ? placements.size() : 2)];
  if (!options.tile && below(4) == 0) options.tile = 8 + std::max({m, n, k}) / (1 + below(8));
  if (!options.gpu_memory && below(16) == 0) options.gpu_memory = (1 + below(64)) * MiB;

  const std::string description =
      fmt::format("seed {}: {}, type {}, {} x {} x {}, placement {}, tile {}", seed, call.routine,
                  type, m, n, k, name(options.placement), options.tile.value_or(0));
  try {
    const auto [report, residual] =
        drivers::with_type(type, [&]<Scalar T>() { return call.make<T>(); });
    return {description, residual, report.all_gpus().tasks > 0};
  } catch (const std::exception& error) {
    return {description + ": " + error.what(), NAN, false};
  }
}

}  // namespace tessera::benchmarks
