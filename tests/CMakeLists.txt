find_package(Catch2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE box_cli nlohmann_json::nlohmann_json)
if(Catch2_VERSION VERSION_LESS 3)
  target_sources(unit-tests PRIVATE catch2_main.cpp)
  target_link_libraries(unit-tests PRIVATE Catch2::Catch2)
else()
  target_link_libraries(unit-tests PRIVATE Catch2::Catch2WithMain)
endif()
# Test code takes longer to optimise than to run.
target_compile_options(unit-tests PRIVATE -O0)
add_test(NAME unit-tests COMMAND unit-tests)
