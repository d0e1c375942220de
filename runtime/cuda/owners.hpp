/// RAII for CUDA's resources.
#pragma once

#include <cstddef>

#include "runtime/cuda/error.hpp"

namespace tessera::gpu {

template <auto destroy>
struct Destroyer {
  void operator()(auto* resource) const { destroy(resource); }
};

template <class Handle, auto destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<destroy>>;

using DeviceMemory = Owner<void*, cudaFree>;
using PinnedMemory = Owner<void*, cudaFreeHost>;
using OwnedStream = Owner<cudaStream_t, cudaStreamDestroy>;
using Event = Owner<cudaEvent_t, cudaEventDestroy>;
using BlasHandle = Owner<cublasHandle_t, cublasDestroy>;
using SolverHandle = Owner<cusolverDnHandle_t, cusolverDnDestroy>;

/// Calls one of CUDA's functions that return a new resource through their first argument.
template <class Owned>
Owned create(auto function, auto... arguments) {
  typename Owned::pointer resource = nullptr;
  check(function(&resource, arguments...));
  return Owned(resource);
}

/// Makes a GPU the calling thread's current one for a while. The thread may be the program's.
class CurrentDevice {
 public:
  explicit CurrentDevice(int ordinal) {
    cudaGetDevice(&previous_);
    if (ordinal == previous_)
      previous_ = none;
    else
      cudaSetDevice(ordinal);
  }
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice() {
    if (previous_ != none) cudaSetDevice(previous_);
  }

 private:
  static constexpr int none = -1;
  int previous_ = none;
};

inline int attribute(cudaDeviceAttr which, int ordinal) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, ordinal));
  return value;
}

}  // namespace tessera::gpu
