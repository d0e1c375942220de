# libtessera.so. A build without CUDA leaves out every folder named cuda.

set(shipped_models share/tessera/perf-models)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/tessera")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/perf-models" "${PROJECT_BINARY_DIR}/${shipped_models}" SYMBOLIC)

function(export_only_api target)
  # Hidden, so that our OpenBLAS and the program's own BLAS never see each other.
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL,--no-undefined
    "LINKER:--version-script,${PROJECT_SOURCE_DIR}/cmake/exports.map")
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# The library over one of the builds of StarPU, with the sources that match further patterns.
function(add_tessera target starpu with_cuda simulated)
  file(GLOB sources CONFIGURE_DEPENDS api/*.cpp algorithms/*.cpp codelets/cpu/*.cpp
       runtime/*.cpp runtime/models/*.cpp runtime/planner/*.cpp runtime/spread/*.cpp ${ARGN})
  add_library(${target} SHARED ${sources})
  target_include_directories(${target} PUBLIC include)
  target_compile_features(${target} INTERFACE cxx_std_20)
  target_compile_definitions(${target} PRIVATE
    TESSERA_VERSION="${PROJECT_VERSION}" TESSERA_SHIPPED_MODELS="../${shipped_models}"
    TESSERA_WITH_CUDA=$<BOOL:${with_cuda}> TESSERA_SIMULATED=$<BOOL:${simulated}>)
  target_link_libraries(${target} PRIVATE ${starpu} tessera_openblas PkgConfig::hwloc
    Threads::Threads nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
  export_only_api(${target})
endfunction()

if(TESSERA_CUDA)
  add_tessera(tessera tessera_starpu ON OFF codelets/cuda/*.cpp codelets/cuda/*.cu runtime/cuda/*.cpp)
  target_link_libraries(tessera PRIVATE CUDA::cublas CUDA::cublasLt CUDA::cusolver)
else()
  add_tessera(tessera tessera_starpu OFF OFF runtime/no_cuda/*.cpp)
endif()
set_target_properties(tessera PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
add_library(tessera::tessera ALIAS tessera)

if(TESSERA_MPI)
  add_library(tessera_mpi SHARED api/mpi/mpi.cpp runtime/mpi/starpu_network.cpp)
  target_link_libraries(tessera_mpi PUBLIC tessera MPI::MPI_CXX PRIVATE tessera_starpu_mpi)
  export_only_api(tessera_mpi)
  set_target_properties(tessera_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  add_library(tessera::mpi ALIAS tessera_mpi)
endif()

if(TESSERA_SIMULATION)
  add_tessera(tessera_simulated tessera_starpu_simgrid OFF ON runtime/simulated/*.cpp)
  # No kernel runs, so the time to build it matters more than its speed.
  target_compile_options(tessera_simulated PRIVATE -Og -fno-sanitize=all)
  set_target_properties(tessera_simulated PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
