#include "dropin/symbol.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "dropin/accounts.hpp"
#include "dropin/clock.hpp"
#include "dropin/fork_gate.hpp"
#include "dropin/libraries.hpp"
#include "dropin/router.hpp"
#include "dropin/settings.hpp"

namespace tessera::dropin {
namespace {

void* sibling_of(void* function, const std::string& name) {
  return function == nullptr ? nullptr : find_in_loaded(library_at(function).path, name.c_str());
}

/// Some builds use 64-bit integers under the usual names. They give themselves away by writing all
/// the bits of a result.
bool writes_wide_integers(void* ilaver) {
  std::array<Index, 3> version{-1, -1, -1};
  if (ilaver != nullptr)
    reinterpret_cast<void (*)(Index*, Index*, Index*)>(ilaver)(version.data(), &version[1],
                                                               &version[2]);
  return version[0] >= 0;
}

void* find_in_named_library(const char* name) {
  const std::string& path = settings().nvblas.cpu_library;
  if (path.empty()) return nullptr;
  if (dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr) return find_in_loaded(path, name);
  note_error(std::string("NVBLAS_CPU_BLAS_LIB: ") + dlerror());
  return nullptr;
}

/// A linker drops the program's BLAS if we define all that the program uses of it.
void* last_resort(const char* name) {
  for (const char* library :
       {"libopenblas.so.0", "libblas.so.3", "liblapack.so.3", "libopenblas64_.so.0"})
    if (void* function = find_by_loading(library, name)) return function;
  return nullptr;
}

/// After a tail call, or from generated code, the return address says nothing.
void* find_anywhere(const char* name) {
  for (const Library& library : loaded_libraries())
    if (void* function = find_in_loaded(library.path, name)) return function;
  return last_resort(name);
}

}  // namespace

const Binding& Symbol::bind(std::uintptr_t caller) {
  const auto no_fork = put_off_forks();
  accounts();  // Made here, where no fork can come between.
  void* function = find_in_named_library(name);
  if (function == nullptr) function = unless_ours(dlsym(RTLD_NEXT, name));
  Library callers{.first = 0, .last = UINTPTR_MAX};
  if (function == nullptr) {
    callers = library_at(caller);
    function = find_in_loaded(callers.path, name);
  }
  if (function == nullptr) function = find_anywhere(name);
  const bool is_wide = has("64") || writes_wide_integers(sibling_of(function, sibling("ilaver")));
  dlerror();  // Our misses are not the program's to find.

  auto* binding =
      new Binding{callers.first, callers.last, function, is_wide, least_volume(function != nullptr),
                  *this,         bindings_};
  while (!bindings_.compare_exchange_weak(binding->next, binding)) {
  }
  return *binding;
}

double Binding::most_flops_of_a_core() const {
  // Too small for a library to use threads on, and large enough to get near its best.
  constexpr Index n = 64;
  constexpr double headroom = 1.5;
  using Gemm = void(const char*, const char*, const Index*, const Index*, const Index*,
                    const double*, const double*, const Index*, const double*, const Index*,
                    const double*, double*, const Index*, std::size_t, std::size_t);
  const auto no_fork = put_off_forks();
  auto* gemm = reinterpret_cast<Gemm*>(sibling_of(function, symbol.sibling("dgemm")));
  dlerror();
  if (gemm == nullptr) return INFINITY;

  const std::vector<double> a(n * n, 1);
  std::vector<double> c(n * n);
  double best = INFINITY;
  for (int trial = 0; trial < 8; ++trial) {
    const double started = seconds_now();
    gemm("N", "N", &n, &n, &n, a.data(), a.data(), &n, a.data(), &n, a.data(), c.data(), &n, 1, 1);
    best = std::min(best, seconds_now() - started);
  }
  return headroom * 2 * n * n * n / best;
}

}  // namespace tessera::dropin
