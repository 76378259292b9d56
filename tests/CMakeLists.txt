find_package(Catch2 REQUIRED)

add_subdirectory(bench)
add_subdirectory(fuzz)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE box_clients nlohmann_json::nlohmann_json)
if(Catch2_VERSION VERSION_LESS 3)
  target_sources(unit-tests PRIVATE catch2_main.cpp)
  set_source_files_properties(catch2_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(unit-tests PRIVATE Catch2::Catch2)
else()
  target_link_libraries(unit-tests PRIVATE Catch2::Catch2WithMain)
endif()
# Test code takes longer to optimise than to run.
target_compile_options(unit-tests PRIVATE -O0)
target_compile_definitions(unit-tests PRIVATE MCP_BOX_FIXTURES="${PROJECT_SOURCE_DIR}/fixtures")
add_test(NAME unit-tests COMMAND unit-tests)
