file(GLOB support CONFIGURE_DEPENDS support/*.cpp files/*.cpp)
add_library(tessera_driver_support STATIC ${support})
target_link_libraries(tessera_driver_support
  PUBLIC tessera fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE CLI11::CLI11)

foreach(program compare gemm lu)
  add_executable(tessera-${program} ${program}.cpp)
  target_link_libraries(tessera-${program} PRIVATE tessera_driver_support)
endforeach()

target_sources(tessera-compare PRIVATE compare/child.cpp compare/entrant.cpp compare/page.cpp)
add_dependencies(tessera-compare tessera-gemm tessera-lu)
