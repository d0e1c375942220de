# libtessera.so. A build without CUDA leaves out every folder named cuda.

file(GLOB sources CONFIGURE_DEPENDS
     api/*.cpp algorithms/*.cpp codelets/*.cpp codelets/cpu/*.cpp runtime/*.cpp)
if(TESSERA_CUDA)
  file(GLOB gpu_sources CONFIGURE_DEPENDS codelets/cuda/*.cpp codelets/cuda/*.cu runtime/cuda/*.cpp)
else()
  file(GLOB gpu_sources CONFIGURE_DEPENDS runtime/no_cuda/*.cpp)
endif()

add_library(tessera SHARED ${sources} ${gpu_sources})
add_library(tessera::tessera ALIAS tessera)
target_include_directories(tessera PUBLIC include)
target_compile_features(tessera INTERFACE cxx_std_20)
target_compile_definitions(tessera PRIVATE
  TESSERA_VERSION="${PROJECT_VERSION}" TESSERA_WITH_CUDA=$<BOOL:${TESSERA_CUDA}>)
target_link_libraries(tessera PRIVATE
  tessera_starpu tessera_openblas PkgConfig::hwloc Threads::Threads nlohmann_json::nlohmann_json)
if(TESSERA_CUDA)
  target_link_libraries(tessera PRIVATE CUDA::cublas CUDA::cusolver)
endif()

# Hidden, so that our OpenBLAS and the program's own BLAS never see each other.
target_link_options(tessera PRIVATE LINKER:--exclude-libs,ALL,--no-undefined)
set_target_properties(tessera PROPERTIES
  CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
