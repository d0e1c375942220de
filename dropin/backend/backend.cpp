#include "dropin/backend.hpp"

#include <cmath>
#include <cstdio>
#include <tessera/machine.hpp>
#include <tessera/models.hpp>

#include "dropin/backend/typed_call.hpp"

namespace tessera::dropin {
namespace {

Message message_of(const std::exception& error) {
  Message message;
  std::snprintf(message.data(), message.size(), "%s", error.what());
  return message;
}

template <Scalar T>
Outcome run_as(const Call& call, const Options& options) {
  const TypedCall<T> typed(call);
  try {
    const Report report = typed.run(options);
    return {Outcome::done, report.placement, {}, report.emulated_flops, report.rejected_flops};
  } catch (const std::invalid_argument& error) {
    return {Outcome::refused, {}, message_of(error)};
  } catch (const std::exception& error) {
    if (typed.can_be_repeated(error)) return {Outcome::aborted, {}, message_of(error)};
    typed.spoil();
    return {Outcome::failed, {}, message_of(error)};
  }
}

class Runtime final : public Backend {
 public:
  explicit Runtime(const Wishes& wishes) : others_(default_options()) {
    if (!others_.cpus && wishes.threads > 0) others_.cpus = wishes.threads;
    if (others_.gpu_list.empty()) others_.gpu_list.assign(wishes.gpus.begin(), wishes.gpus.end());
    products_ = others_;
    if (!products_.tile && wishes.product_tile > 0) products_.tile = wishes.product_tile;
    start(others_);
  }

  void begin_exit() const noexcept override { detail::begin_exit(); }

  [[nodiscard]] double expected_seconds(const Problem& problem) const noexcept override try {
    return tessera::expected_seconds(problem, others_);
  } catch (const std::exception&) {
    return INFINITY;
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): run_as catches what the API throws
  [[nodiscard]] Outcome run(const Call& call) const noexcept override {
    constexpr std::array by_precision{run_as<float>, run_as<double>, run_as<std::complex<float>>,
                                      run_as<std::complex<double>>};
    return by_precision[call.problem.precision.rank()](call,
                                                       call.info == nullptr ? products_ : others_);
  }

 private:
  Options products_;
  Options others_;
};

}  // namespace

const Backend* tessera_open_backend(const Wishes& wishes, Message& error) noexcept try {
  return new Runtime(wishes);
} catch (const std::exception& failure) {
  error = message_of(failure);
  return nullptr;
}

}  // namespace tessera::dropin
