/// A program that calls dgemm_ and knows nothing of what serves it. It prints the median seconds of
/// a call: plain-product N
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
                       const double*, const int*, const double*, const int*, const double*, double*,
                       const int*);

int main(int argc, char** argv) {
  const int n = argc == 2 ? std::atoi(argv[1]) : 0;
  if (n < 1) return 2;
  std::vector<double> a(std::size_t{1} * n * n);
  std::generate(a.begin(), a.end(), [] { return drand48() - 0.5; });
  const std::vector<double> b(a.rbegin(), a.rend());
  std::vector<double> c = a;
  const double one = 1;
  const int batch = std::max(1.0, 1e8 / (1.0 * n * n * n + 1000));

  // The first call may load a library, so it counts only if it is so slow that this cannot matter.
  std::vector<double> times;
  for (double spent = 0; times.size() < 12 && spent < 2;) {
    const auto started = std::chrono::steady_clock::now();
    for (int call = 0; call < batch; ++call)
      dgemm_("N", "N", &n, &n, &n, &one, a.data(), &n, b.data(), &n, &one, c.data(), &n);
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
    if (times.size() > 1 || times[0] > 8) spent += times.back();
  }
  if (times.size() > 1) times.erase(times.begin());
  std::sort(times.begin(), times.end());
  std::printf("%.6g\n", times[times.size() / 2] / batch);
}
