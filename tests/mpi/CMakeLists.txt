add_executable(mpi-tests mpi_test.cpp)
target_link_libraries(mpi-tests PRIVATE tessera_mpi GTest::gmock)

# Containers run as root, and have fewer cores than these have ranks.
set(launcher "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG})
set(permissions OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1)
foreach(grid IN ITEMS 1x1 1x2 2x1 2x2 1x3 3x2)
  string(REPLACE "x" "*" ranks ${grid})
  math(EXPR ranks ${ranks})
  add_test(NAME Mpi.${grid} COMMAND env ${permissions} ${launcher} ${ranks} $<TARGET_FILE:mpi-tests> ${grid})
  # Ranks wait for each other by spinning, so two such tests at once take twice as long as in turn.
  set_tests_properties(Mpi.${grid} PROPERTIES ${test_properties} PROCESSORS ${ranks})
endforeach()

string(JOIN " " mpirun ${permissions} ${launcher})
target_sources(driver-tests PRIVATE distributed_drivers_test.cpp)
target_compile_definitions(driver-tests PRIVATE MPIRUN="${mpirun} ")
