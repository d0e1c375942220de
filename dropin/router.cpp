#include "dropin/router.hpp"

#include <pthread.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include <cfenv>
#include <cstdio>
#include <cstring>
#include <utility>

#include "dropin/accounts.hpp"
#include "dropin/clock.hpp"
#include "dropin/loader.hpp"
#include "dropin/settings.hpp"
#include "runtime/dynamic_loader.hpp"

namespace tessera::dropin {
namespace {

/// From here on, judging a call adds under 1% to it.
constexpr double least_to_judge = 160 * 160 * 160;

/// One BLAS routine may call another, whose time must be counted once.
thread_local double counted_seconds = 0;
/// Netlib's CBLAS hands each call on to its Fortran twin.
thread_local const void* result_in_cblas = nullptr;

std::atomic<bool> has_failed = false;

bool rounds_to_nearest() {
#ifdef __x86_64__
  // fegetround asks only the x87 unit.
  if (_MM_GET_ROUNDING_MODE() != _MM_ROUND_NEAREST) return false;
#endif
  return std::fegetround() == FE_TONEAREST;
}

/// The program's floating-point traps and flags, and its cancellation, are no business of ours.
class Discretion {
 public:
  Discretion() {
    std::fegetenv(&environment_);
    std::fesetenv(FE_DFL_ENV);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation_);
  }
  Discretion(const Discretion&) = delete;
  Discretion& operator=(const Discretion&) = delete;
  ~Discretion() {
    pthread_setcancelstate(cancellation_, nullptr);
    std::fesetenv(&environment_);
  }

 private:
  std::fenv_t environment_{};
  int cancellation_ = 0;
};

bool has_work(const Problem& problem) {
  return problem.m > 0 && problem.n > 0 && problem.k >= (problem.factors() ? 0 : 1);
}

const Backend* backend(const Binding& binding) {
  // The runtime's threads need the lock that a plug-in's constructor holds, so they start later.
  if (!is_start_paid() && binding.function != nullptr && runtime::is_inside_loader())
    return nullptr;
  std::string error;
  const Backend* backend = load_backend(error);
  if (backend == nullptr) note_error(error);
  return backend;
}

Reason weigh(const Problem& problem, const Binding& binding) {
  Advisor& advisor = accounts().advisor;
  std::unique_lock lock(accounts().mutex);
  if (advisor.is_new(&binding)) {
    lock.unlock();
    const double rate = binding.most_flops_of_a_core();
    lock.lock();
    advisor.set_core_rate(&binding, rate);
  }
  const double to_beat = advisor.time_to_beat(&binding, problem);
  if (to_beat == 0) return Reason::no_gain;
  if (!is_start_paid()) {
    const double gain = to_beat - advisor.guess(problem);
    if (gain <= 0) return Reason::no_gain;
    if (!advisor.repays_start(gain)) return Reason::start_not_earned;
  }
  lock.unlock();
  const Backend* runtime = backend(binding);
  if (runtime == nullptr) return Reason::unavailable;
  return runtime->expected_seconds(problem) < to_beat ? Reason::gain : Reason::no_gain;
}

Reason judge(const Problem& problem, const Binding& binding, bool is_directed) {
  if (binding.function == nullptr) return Reason::no_own_blas;
  const Offload offload = settings().offload;
  if (offload == Offload::never || settings().nvblas.disabled.contains(binding.symbol.routine()))
    return Reason::switched_off;
  if (!has_work(problem) || (offload == Offload::automatic && volume(problem) < least_to_judge))
    return Reason::too_small;
  // Interval arithmetic depends on it, and the workers round to nearest.
  if (is_directed) return Reason::directed_rounding;
  if (has_failed || is_exiting()) return Reason::unavailable;
  return offload == Offload::always ? Reason::always : weigh(problem, binding);
}

Place place_of(Placement placement) {
  if (placement == Placement::direct || placement == Placement::cpu) return Place::cores;
  return placement == Placement::gpu ? Place::gpus : Place::both;
}

void count(const Passage& passage, Place place, const Outcome& outcome = {}) {
  const double seconds = seconds_now() - passage.started;
  const double own_seconds = seconds - (counted_seconds - passage.counted_before);
  counted_seconds += own_seconds;
  const auto& [problem, reason] = std::tie(passage.problem, passage.reason);

  auto& [mutex, advisor, tally] = accounts();
  const std::scoped_lock lock(mutex);
  if (reason == Reason::gain) advisor.tessera_took(passage.binding, problem, seconds);
  if (reason == Reason::no_gain || reason == Reason::start_not_earned)
    advisor.own_took(passage.binding, problem, seconds);
  if (settings().report.empty()) return;
  Tally::Sum& sum =
      tally.sums[{passage.binding->symbol.routine(), size_class(problem), place, reason}];
  ++sum.calls;
  sum.seconds += own_seconds;
  tally.emulated_teraflops += outcome.emulated_flops / 1e12;
  tally.rejected_teraflops += outcome.rejected_flops / 1e12;
  if (reason == Reason::gain || (has_work(problem) && Advisor::could_gain(problem, own_seconds)))
    tally.could_gain_seconds += own_seconds;
  accounts().keep_report_fresh();
}

/// With no BLAS to hand a call to, its complaint and its `info` are ours to give.
void complain(const Call& call, const Binding& binding, const char* fault) {
  std::fprintf(stderr, "%s: %s\n", binding.symbol.name, fault);
  if (call.info != nullptr)
    std::memset(call.info, -1, call.has_wide_integers ? sizeof(Index) : sizeof(int));
}

void offload(const Call& call, Passage& passage) {
  const Binding& binding = *passage.binding;
  const Backend* runtime = backend(binding);
  passage.started = seconds_now();
  const Outcome outcome = runtime != nullptr
                              ? runtime->run(call)
                              : Outcome{Outcome::refused, {}, {"Tessera cannot start"}};
  if (outcome.status >= Outcome::aborted) {
    has_failed = true;
    passage.reason = Reason::failed;
    note_error(outcome.message.data(), /*is_failure=*/true);
  }
  if (outcome.status == Outcome::refused) {
    passage.reason = runtime != nullptr ? Reason::refused : Reason::unavailable;
    note_error(outcome.message.data());
  }
  if (outcome.status == Outcome::refused || outcome.status == Outcome::aborted) {
    if (binding.function != nullptr) return;
    complain(call, binding, outcome.message.data());
  }
  passage.is_served = true;
  count(passage, place_of(outcome.placement), outcome);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): only for want of a few bytes
Passage route(Call call, const Binding& binding) noexcept {
  if (std::exchange(result_in_cblas, nullptr) == call.result.data && call.result.data != nullptr &&
      !binding.symbol.is_cblas() && binding.function != nullptr)
    return {.is_counted = false};
  const bool is_directed = !rounds_to_nearest();
  const Discretion discretion;
  call.problem.precision = binding.symbol.precision;
  call.has_wide_integers = binding.has_wide_integers;
  Passage passage{.binding = &binding,
                  .problem = call.problem,
                  .reason = judge(call.problem, binding, is_directed),
                  .counted_before = counted_seconds};
  if (passage.reason >= Reason::gain) offload(call, passage);
  if (!passage.is_served && binding.symbol.is_cblas()) result_in_cblas = call.result.data;
  passage.started = seconds_now();
  return passage;
}

// NOLINTNEXTLINE(bugprone-exception-escape): likewise
void returned(const Passage& passage) noexcept {
  result_in_cblas = nullptr;
  if (!passage.is_counted) return;
  const Discretion discretion;
  count(passage, Place::own_blas);
}

double least_volume(bool has_own_blas) {
  if (!has_own_blas || !settings().report.empty() || settings().offload == Offload::always)
    return -INFINITY;
  return settings().offload == Offload::never ? INFINITY : least_to_judge;
}

}  // namespace tessera::dropin
