/// Times ScaLAPACK at every grid and block size at half the size, then at the best three in full:
/// mpirun scalapack-peer gemm|lu N
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <tessera/block_cyclic.hpp>
#include <tuple>
#include <vector>

extern "C" {
void Cblacs_get(int, int, int* context);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_gridexit(int context);
void pdgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
             const double*, const int*, const int*, const int*, const double*, const int*,
             const int*, const int*, const double*, double*, const int*, const int*, const int*);
void pdgetrf_(const int*, const int*, double*, const int*, const int*, const int*, int*, int*);
}

namespace {

int current_block = 0;

double time_once(bool multiplies, int n, int block, int rows, int columns, int rank) {
  current_block = block;
  int context = 0;
  Cblacs_get(-1, 0, &context);
  Cblacs_gridinit(&context, "Row", rows, columns);
  const int ld = std::max<int>(tessera::Cyclic{n, block, rows}.count(rank / columns), 1);
  const std::array layout{1, context, n, n, block, block, 0, 0, ld};
  std::vector<double> a(ld * tessera::Cyclic{n, block, columns}.count(rank % columns));
  srand48(rank);
  std::generate(a.begin(), a.end(), [] { return drand48() - 0.5; });
  const std::vector<double> b = multiplies ? a : std::vector<double>();
  std::vector<double> c = b;
  std::vector<int> ipiv(ld + block);
  const int first = 1;
  const double one = 1;
  int info = 0;

  MPI_Barrier(MPI_COMM_WORLD);
  const double started = MPI_Wtime();
  if (multiplies)
    pdgemm_("N", "N", &n, &n, &n, &one, a.data(), &first, &first, layout.data(), b.data(), &first,
            &first, layout.data(), &one, c.data(), &first, &first, layout.data());
  else
    pdgetrf_(&n, &n, a.data(), &first, &first, layout.data(), ipiv.data(), &info);
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = MPI_Wtime() - started;
  MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  Cblacs_gridexit(context);
  if (info != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  return seconds;
}

}  // namespace

/// ScaLAPACK's own multiplies 32 columns at a time whatever the block, and is meant to be tuned.
extern "C" int pilaenv_(const int*, const char*) { return current_block; }

int main(int argc, char** argv) {
  const std::string routine = argc == 3 ? argv[1] : "";
  const int n = argc == 3 ? std::atoi(argv[2]) : 0;
  if (n < 1 || (routine != "gemm" && routine != "lu")) return 2;
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<std::tuple<double, int, int>> trials;
  for (int rows = 1; rows <= ranks; ++rows)
    for (const int block : {32, 64, 128, 256, 512})
      if (ranks % rows == 0) trials.emplace_back(0, rows, block);
  for (const int size : {(n + 1) / 2, n}) {
    for (auto& [seconds, rows, block] : trials) {
      seconds = time_once(routine == "gemm", size, block, rows, ranks / rows, rank);
      if (rank != 0) continue;
      const double flops = (routine == "gemm" ? 2 : 2.0 / 3) * size * size * size;
      std::printf("n = %d on %d x %d with blocks of %d: %.3f s, %.1f GFLOP/s\n", size, rows,
                  ranks / rows, block, seconds, flops / seconds / 1e9);
      std::fflush(stdout);
    }
    std::sort(trials.begin(), trials.end());
    trials.resize(3);
  }
  MPI_Finalize();
}
