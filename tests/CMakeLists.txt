include(GoogleTest)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
# The tests' own code is not where their time goes, and this halves the time to compile it.
add_compile_options(-Og)

# Debian keeps Netlib's reference libraries here; the generic names may lead to OpenBLAS.
list(APPEND CMAKE_LIBRARY_PATH /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/lapack
                               /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas)
find_package(LAPACK REQUIRED)

add_subdirectory(library)
add_subdirectory(drivers)
add_subdirectory(dropin)
# Other tests would count towards the GPU memory in use.
add_test(NAME Soak.Briefly COMMAND soak --calls 600 --largest 200 --threads 4 --gpus 0)
set_tests_properties(Soak.Briefly PROPERTIES ${test_properties})
if(TESSERA_MPI)
  add_subdirectory(mpi)
endif()
