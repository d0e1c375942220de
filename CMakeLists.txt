cmake_minimum_required(VERSION 3.25)
project(tessera VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Dense linear algebra on host memory, over all cores and GPUs")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(CheckLanguage)
check_language(CUDA)
include(CMakeDependentOption)
cmake_dependent_option(TESSERA_CUDA "Build the CUDA codelets" ON CMAKE_CUDA_COMPILER OFF)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
cmake_dependent_option(TESSERA_MPI "Build libtessera_mpi.so and --grid" ON MPI_CXX_FOUND OFF)
option(TESSERA_SIMULATION "Also build the runtime over SimGrid, for --simulate" OFF)
option(TESSERA_PROGRAMS "Build the programs and the install rules" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(TESSERA_TESTS "Build the tests and the examples" ON TESSERA_PROGRAMS OFF)

if(TESSERA_CUDA)
  if(NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "GPUs to compile kernels for")
  endif()
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
  # Not CMAKE_CUDA_STANDARD, which CMake 3.25.1 would silently lower to 17.
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr>")
  find_package(CUDAToolkit 12 REQUIRED)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/Dependencies.cmake)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>")
# GCC takes a lambda that captures a file's own type for a class that other files can see.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>")
# It also notes every change to the ABI since GCC 4.4.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-psabi>")
include_directories("${PROJECT_SOURCE_DIR}")

include(cmake/Library.cmake)
if(TESSERA_PROGRAMS)
  add_subdirectory(dropin)
  add_subdirectory(drivers)
  add_subdirectory(benchmarks)
  include(cmake/Package.cmake)
endif()
if(TESSERA_TESTS)
  enable_testing()
  # The tests must not teach the user's models.
  set(test_properties TIMEOUT 300 ENVIRONMENT "TESSERA_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
