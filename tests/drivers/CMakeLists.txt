add_executable(driver-tests checks_test.cpp files_test.cpp parsers_test.cpp programs_test.cpp
  history_test.cpp saving_test.cpp simulation_test.cpp)
# The library hides these.
foreach(part models/history models/ledger models/model_file simulated/platform)
  target_sources(driver-tests PRIVATE ../../runtime/${part}.cpp)
endforeach()
target_compile_definitions(driver-tests PRIVATE TESSERA_SIMULATED=0)
target_link_libraries(driver-tests PRIVATE tessera_driver_support tessera GTest::gmock_main)
add_dependencies(driver-tests tessera-calibrate tessera-compare tessera-gemm tessera-lu tessera-bench)
gtest_discover_tests(driver-tests DISCOVERY_MODE PRE_TEST PROPERTIES ${test_properties})
