add_executable(library-tests
  batch_test.cpp cholesky_test.cpp emulation_test.cpp level3_test.cpp matrix_test.cpp tile_kernel_test.cpp
  arguments_test.cpp gemm_test.cpp gpu_test.cpp lu_test.cpp models_test.cpp oracles.cpp runtime_test.cpp
  properties_test.cpp share_test.cpp)
target_link_libraries(library-tests PRIVATE
  tessera tessera_starpu LAPACK::LAPACK GTest::gmock_main nlohmann_json::nlohmann_json)
# Checks in the oracles would take longer than the library does. TSan must see every atomic.
target_compile_options(library-tests PRIVATE -fno-sanitize=address,undefined)
if(TESSERA_CUDA)
  target_sources(library-tests PRIVATE cuda/program_test.cpp)
  target_link_libraries(library-tests PRIVATE CUDA::cudart CUDA::cublas)
  target_compile_definitions(library-tests PRIVATE WITH_CUDA)
endif()
set(discovery library-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_TYPES)
# This one would starve the others.
set(greedy CudaProgram.MayHoldMostOfTheMemory)
# A process takes longer to start than most cases to run, so each placement's cases share one.
set(apart "-${greedy}")
foreach(placement IN ITEMS auto hybrid cpu gemm update gpu)
  add_test(NAME Placed.${placement} COMMAND library-tests "--gtest_filter=*/?_${placement}.*")
  set_tests_properties(Placed.${placement} PROPERTIES
    ${test_properties} SKIP_REGULAR_EXPRESSION "PASSED  \\] 0 tests")
  string(APPEND apart ":*/?_${placement}.*")
endforeach()
gtest_discover_tests(${discovery} TEST_FILTER ${apart} PROPERTIES ${test_properties})
gtest_discover_tests(${discovery} TEST_FILTER ${greedy} PROPERTIES ${test_properties} RUN_SERIAL ON)
