foreach(program client echo_server stream)
  string(REPLACE "_" "-" target bench-${program})
  add_executable(${target} ${program}.cpp)
  target_link_libraries(${target} PRIVATE box_warnings)
endforeach()
# These run in an image that holds nothing else.
target_link_options(bench-stream PRIVATE -static -s)
target_link_options(bench-echo-server PRIVATE -static -s)
