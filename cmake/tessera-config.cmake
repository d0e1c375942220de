# For find_package(tessera). The library's own dependencies are private, and it finds them itself.
if(NOT TARGET tessera::tessera)
  get_filename_component(tessera_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(tessera::tessera SHARED IMPORTED)
  set_target_properties(tessera::tessera PROPERTIES
    IMPORTED_LOCATION "${tessera_PREFIX}/lib/libtessera.so"
    INTERFACE_INCLUDE_DIRECTORIES "${tessera_PREFIX}/include"
    INTERFACE_COMPILE_FEATURES cxx_std_20)
  add_library(tessera::blas SHARED IMPORTED)
  set_target_properties(tessera::blas PROPERTIES
    IMPORTED_LOCATION "${tessera_PREFIX}/lib/libtessera_blas.so" INTERFACE_LINK_OPTIONS LINKER:--no-as-needed)
  # Its user links their MPI too.
  if(EXISTS "${tessera_PREFIX}/lib/libtessera_mpi.so")
    add_library(tessera::mpi SHARED IMPORTED)
    set_target_properties(tessera::mpi PROPERTIES
      IMPORTED_LOCATION "${tessera_PREFIX}/lib/libtessera_mpi.so" INTERFACE_LINK_LIBRARIES tessera::tessera)
  endif()
endif()
