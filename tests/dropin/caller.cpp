/// A program that knows nothing of Tessera. Each argument is a step; a wrong result ends it with 1.
#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <utility>
#include <vector>

extern "C" {
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*);
void dgetrf_(const int*, const int*, double*, const int*, int*, int*);
void dgetri_(const int*, double*, const int*, const int*, double*, const int*, int*);
}

namespace {

std::jmp_buf recovery;
int n = 100;
thread_local bool dawdles = false;
std::atomic<bool> has_dawdled = false;

void require(bool holds, const char* what) {
  if (holds) return;
  std::printf("wrong: %s\n", what);
  std::exit(1);
}

/// Adds the square of a matrix of ones to `beta` times one.
double product(double beta, int lda = n) {
  const std::vector<double> a(n * n, 1);
  std::vector<double> c(n * n, 1);
  dgemm_("n", "T", &n, &n, &n, a.data(), a.data(), &lda, a.data(), &n, &beta, c.data(), &n);
  require(std::isnan(c[0]) || c == std::vector(c.size(), c[0]), "the product is not even");
  return c.back();
}

void multiply() { require(product(2) == n + 2, "the product"); }

/// For a LAPACK whose integers have 64 bits.
void factor_widely() {
  std::array<std::int64_t, 3> integers{1};
  const auto integer = [&](int i) { return reinterpret_cast<int*>(&integers[i]); };
  double a = 1;
  dgetrf_(integer(0), integer(0), &a, integer(0), integer(1), integer(2));
}

void invert() {
  std::vector<double> a(n * n);
  for (int i = 0; i < n; ++i) a[(n - 1) * (i + 1)] = 2;
  std::vector<int> ipiv(n);
  std::vector<double> work(n);
  int info = -1;
  dgetrf_(&n, &n, a.data(), &n, ipiv.data(), &info);
  require(info == 0 && ipiv[0] == n, "the factors");
  for (const int length : {-1, n})
    dgetri_(&n, a.data(), &n, ipiv.data(), work.data(), &length, &info);
  require(info == 0 && a[n - 1] == 0.5, "the inverse");
}

void multiply_often() {
  const std::vector<double> a(n * n, 1);
  std::vector<double> c(n * n);
  constexpr double calls = 1e6;
  for (int i = 0; i < calls; ++i)
    dgemm_("N", "N", &n, &n, &n, a.data(), a.data(), &n, a.data(), &n, a.data(), c.data(), &n);
  require(c.back() == calls * n, "the sum of the products");
}

void multiply_nan_by_zero() {
  const std::vector<double> ones(n * n, 1);
  const std::vector<double> nans(n * n, NAN);
  std::vector<double> c = nans;
  const auto expect = [&](double alpha, const double* a, int k, double beta, double result) {
    dgemm_("N", "N", &n, &n, &k, &alpha, a, &n, a, &n, &beta, c.data(), &n);
    require(c == std::vector(c.size(), result), "a product with zero");
  };
  expect(1, ones.data(), n, 0, n);
  expect(0, nans.data(), n, 2, 2 * n);
  expect(1, nans.data(), 0, 2, 4 * n);
}

/// The last column starts more than 2^31 elements after the first.
void multiply_far_apart() {
  const int three = 3;
  const int ld = (1 << 30) + 1;
  void* memory = mmap(nullptr, sizeof(double) * three * ld, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) std::exit(77);
  auto* a = static_cast<double*>(memory);
  for (std::size_t j = 0; j < three; ++j) std::fill_n(a + j * ld, 2 * three, 1.0 + j);
  dgemm_("N", "N", &three, &three, &three, a, a, &ld, a, &ld, a, a + three, &ld);
  require(a[std::size_t{2} * ld + three] == 3 + 3 * (1 + 2 + 3), "the far corner");
}

/// Of three rows of ones.
void print_pivots(int columns, int lda) {
  const int rows = 3;
  std::vector<double> a(rows * columns, 1);
  std::vector<int> ipiv(rows);
  int info = -1;
  dgetrf_(&rows, &columns, a.data(), &lda, ipiv.data(), &info);
  std::printf("info %d: %d %d %d\n", info, ipiv[0], ipiv[1], ipiv[2]);
}

void factor_ones() {
  print_pivots(3, 3);
  print_pivots(5, 3);
  if (setjmp(recovery) == 0) print_pivots(5, 2);
}

void factor_non_finite() {
  for (const double poison : {NAN, INFINITY}) {
    std::vector<double> a(n * n);
    for (double& element : a) element = drand48();
    a[n * n / 2 + n - 1] = poison;
    std::vector<int> ipiv(n);
    int info = -1;
    dgetrf_(&n, &n, a.data(), &n, ipiv.data(), &info);
    for (int i = 0; i < n; ++i) require(ipiv[i] > i && ipiv[i] <= n, "a pivot");
    require(info >= 0 && !std::ranges::all_of(a, [](double x) { return std::isfinite(x); }),
            "the poison is lost");
  }
}

void in_threads() {
  std::vector<std::jthread> threads(16);
  for (std::jthread& thread : threads) thread = std::jthread(multiply);
}

/// Another thread makes the first call, and goes on calling while the process ends.
void leave_thread_calling() {
  static std::atomic<int> calls = 0;
  std::thread([] {
    for (;; ++calls) multiply();
  }).detach();
  while (calls < 3) std::this_thread::yield();
}

void fork_and_invert() {
  const pid_t child = fork();
  alarm(60);
  invert();
  if (child == 0) std::exit(0);
  int status = -1;
  waitpid(child, &status, 0);
  require(status == 0, "the child");
}

void fork_amid_first_call() {
  std::atomic<bool> has_forked = false;
  // After the call this thread keeps off the heap, since a fork can leave ASan's locked.
  const std::jthread other([&] {
    dawdles = true;
    const int one = 1;
    const double two = 2;
    double c = 0;
    dgemm_("N", "N", &one, &one, &one, &two, &two, &one, &two, &one, &two, &c, &one);
    has_forked.wait(false);
  });
  has_dawdled.wait(false);
  fork_and_invert();
  has_forked = true;
  has_forked.notify_all();
}

std::string state_of_process() {
  std::string state = dlerror() != nullptr ? "error" : "";
  for (char** variable = environ; *variable != nullptr; ++variable) state += *variable;
  for (int signal = 1; signal < 32; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    state += std::to_string(reinterpret_cast<std::uintptr_t>(action.sa_handler));
  }
  if (void* threads = dlsym(RTLD_DEFAULT, "openblas_get_num_threads"))
    state += std::to_string(reinterpret_cast<int (*)()>(threads)());
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  state.append(reinterpret_cast<char*>(&mask), sizeof mask);
  dlerror();
  return state + std::to_string(fegetexcept());
}

void multiply_undisturbed() {
  std::signal(SIGINT, [](int) {});
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  const std::string before = state_of_process();
  multiply();
  require(state_of_process() == before, "the process's state");
}

void rest() {
  const auto nap = [] { std::this_thread::sleep_for(std::chrono::milliseconds(300)); };
  nap();
  const std::clock_t before = std::clock();
  nap();
  require(std::clock() - before < CLOCKS_PER_SEC / 20, "something runs while the program sleeps");
}

void say_whether_loaded() {
  std::string maps;
  std::getline(std::ifstream("/proc/self/maps"), maps, '\0');
  std::puts(maps.find("starpu") != std::string::npos ? "loaded" : "not loaded");
}

/// Leaves too little address space for one more of OpenBLAS's buffers.
void cramp() {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t bytes = pages * getpagesize() + (100 << 20);
  const rlimit limit{bytes, bytes};
  require(setrlimit(RLIMIT_AS, &limit) == 0, "the limit");
}

void make_invalid_call() {
  if (setjmp(recovery) == 0) product(0, n - 1);
}

void use_plug_in() {
  void* library = dlopen(std::getenv("PLUG_IN"), RTLD_NOW | RTLD_LOCAL);
  require(library != nullptr, "the plug-in");
  reinterpret_cast<void (*)()>(dlsym(library, "use_blas"))();
}

}  // namespace

/// As R's does, this never returns.
extern "C" void xerbla_(const char* routine, const int* argument) {
  std::printf("%.5s argument %d\n", routine, *argument);
  std::longjmp(recovery, 1);
}

/// Can hold a thread up in its first call, while the settings are read.
extern "C" char* secure_getenv(const char* name) noexcept {
  if (std::exchange(dawdles, false)) {
    has_dawdled = true;
    has_dawdled.notify_all();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
  return std::getenv(name);
}

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> steps{
      {"multiply", multiply},
      {"print", [] { std::printf("%g\n", product(2)); }},
      {"print-new", [] { std::printf("%g\n", product(0)); }},
      {"often", multiply_often},
      {"zeros", multiply_nan_by_zero},
      {"far-apart", multiply_far_apart},
      {"invert", invert},
      {"factor-widely", factor_widely},
      {"ones", factor_ones},
      {"non-finite", factor_non_finite},
      {"threads", in_threads},
      {"leave-thread", leave_thread_calling},
      {"fork", fork_and_invert},
      {"fork-amid", fork_amid_first_call},
      {"undisturbed", multiply_undisturbed},
      {"rest", rest},
      {"loaded", say_whether_loaded},
      {"invalid", make_invalid_call},
      {"plug-in", use_plug_in},
      {"die", [] { std::raise(SIGKILL); }},
      {"round-up", [] { std::fesetround(FE_UPWARD); }},
      {"cramp", cramp},
      {"at-exit", [] { std::atexit(multiply); }},
      {"invert-at-exit", [] { std::atexit(invert); }},
      {"leave-folder", [] { require(chdir("/") == 0, "chdir"); }}};
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc))
    if (steps.contains(word))
      steps.at(word)();
    else
      n = std::stoi(word);
}
