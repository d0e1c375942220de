#include "benchmarks/cuda/nvblas.hpp"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "benchmarks/fortran.hpp"
#include "drivers/support/errors.hpp"
#include "runtime/temporary_folder.hpp"

namespace tessera::benchmarks {
namespace {

namespace fs = std::filesystem;

fs::path nvblas_beside_cublas() {
  Dl_info cublas{};
  dladdr(dlsym(RTLD_DEFAULT, "cublasCreate_v2"), &cublas);
  return fs::path(cublas.dli_fname)
      .replace_filename(fmt::format("libnvblas.so.{}", CUBLAS_VER_MAJOR));
}

/// NVBLAS reads its settings once, at its first call, so each setting gets a copy of the library.
void* load(Index tile, bool pin) {
  // NVBLAS crashes without one, although it gets none of the work.
  constexpr const char* host_blas = "libblas.so.3";
  if (dlopen(host_blas, RTLD_LAZY) == nullptr) drivers::refuse("NVBLAS needs {}", host_blas);

  const runtime::TemporaryFolder temporary;
  const fs::path& folder = temporary.path();
  std::ofstream(folder / "nvblas.conf") << fmt::format(
      "NVBLAS_LOGFILE /dev/null\nNVBLAS_CPU_BLAS_LIB {}\nNVBLAS_GPU_LIST 0\nNVBLAS_TILE_DIM {}\n{}",
      host_blas, tile, pin ? "NVBLAS_AUTOPIN_MEM_ENABLED\n" : "");
  setenv("NVBLAS_CONFIG_FILE", (folder / "nvblas.conf").c_str(), 1);
  fs::copy_file(nvblas_beside_cublas(), folder / "libnvblas.so");
  void* library = dlopen((folder / "libnvblas.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr) {
    double x = 0;
    const Index one = 1;
    call_fortran(dlsym(library, "dgemm_"), 'N', 'N', one, one, one, x, x, one, x, one, x, &x, one);
  }
  if (library == nullptr) drivers::refuse("NVBLAS: {}", dlerror());
  return library;
}

}  // namespace

void* nvblas_symbol(const std::string& name, Index tile, bool pin) {
  static std::map<std::pair<Index, bool>, void*> loaded;
  void*& library = loaded[{tile, pin}];
  if (library == nullptr) library = load(tile, pin);
  return dlsym(library, name.c_str());
}

}  // namespace tessera::benchmarks
