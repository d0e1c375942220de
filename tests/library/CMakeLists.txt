add_executable(library-tests
  batch_test.cpp cholesky_test.cpp emulation_test.cpp level3_test.cpp matrix_test.cpp tile_kernel_test.cpp
  arguments_test.cpp gemm_test.cpp gpu_test.cpp lu_test.cpp models_test.cpp oracles.cpp runtime_test.cpp
  properties_test.cpp share_test.cpp)
target_link_libraries(library-tests PRIVATE
  tessera tessera_starpu LAPACK::LAPACK GTest::gmock_main nlohmann_json::nlohmann_json)
if(TESSERA_CUDA)
  target_sources(library-tests PRIVATE cuda/program_test.cpp)
  target_link_libraries(library-tests PRIVATE CUDA::cudart CUDA::cublas)
  target_compile_definitions(library-tests PRIVATE WITH_CUDA)
endif()
set(discovery library-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_TYPES)
# This one would starve the others.
set(greedy CudaProgram.MayHoldMostOfTheMemory)
# These are many, and a process takes longer to start than most of them to run.
set(on_gpus "*_gpu.*:*_gemm.*:*_update.*:Gpu.*")
add_test(NAME Library.OnGpus COMMAND library-tests "--gtest_filter=${on_gpus}")
set_tests_properties(Library.OnGpus PROPERTIES ${test_properties} SKIP_REGULAR_EXPRESSION "PASSED  \\] 0 tests")
gtest_discover_tests(${discovery} TEST_FILTER "-${greedy}:${on_gpus}" PROPERTIES ${test_properties})
gtest_discover_tests(${discovery} TEST_FILTER ${greedy} PROPERTIES ${test_properties} RUN_SERIAL ON)
