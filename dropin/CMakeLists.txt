# libtessera_blas.so, which programs load, and the backend that it loads at the first offload.

add_library(tessera_blas_backend MODULE backend/backend.cpp)
target_link_libraries(tessera_blas_backend PRIVATE tessera)

# What tessera-run and the tests share with it.
add_library(tessera_blas_parts OBJECT advisor.cpp nvblas_config.cpp report.cpp settings.cpp)
target_include_directories(tessera_blas_parts PUBLIC ../include)
target_compile_definitions(tessera_blas_parts PRIVATE TESSERA_WITH_CUDA=$<BOOL:${TESSERA_CUDA}>)
target_link_libraries(tessera_blas_parts PUBLIC nlohmann_json::nlohmann_json)

add_library(tessera_blas SHARED accounts.cpp exports.cpp fork_gate.cpp libraries.cpp loader.cpp router.cpp symbol.cpp)
add_library(tessera::blas ALIAS tessera_blas)
add_dependencies(tessera_blas tessera_blas_backend)
target_compile_definitions(tessera_blas PRIVATE TESSERA_BACKEND="$<TARGET_FILE_NAME:tessera_blas_backend>")
target_link_libraries(tessera_blas PRIVATE tessera_blas_parts Threads::Threads ${CMAKE_DL_LIBS})
# A preload that brought the system's C++ library would force it on programs that have a newer one.
target_link_options(tessera_blas PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--gc-sections,--exclude-libs,ALL,--no-undefined,-z,nodelete
  "LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# Only the program's own BLAS can tell us how wide its integers are, so the linker must keep it.
target_link_options(tessera_blas INTERFACE LINKER:--no-as-needed)
set_target_properties(tessera_blas tessera_blas_backend tessera_blas_parts PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
