# The init runs on the engine's kernel, which may not be this machine's. So mcp-box embeds a static
# Linux program for each architecture. It links to none of our libraries and is never sanitized.
file(GLOB init_sources CONFIGURE_DEPENDS launcher/init/*.cpp base/stream/*.cpp)
file(GLOB init_headers CONFIGURE_DEPENDS launcher/init/*.hpp base/stream/*.hpp)
list(APPEND init_headers ${PROJECT_SOURCE_DIR}/base/os/passing.hpp ${PROJECT_SOURCE_DIR}/proxy/gate/box_messages.hpp)
set(init_compile_options -Os -fno-exceptions -fno-rtti -ffunction-sections)
set(init_link_options -static -s -Wl,--gc-sections)
set(init_folder ${PROJECT_BINARY_DIR}/init)
file(MAKE_DIRECTORY ${init_folder})
add_custom_target(inits)
set(init_programs "")

# `architecture` is the engines' name for it, and `processor` the compilers'.
function(box_init architecture processor)
  set(MCP_BOX_INIT_COMPILER_${architecture} "" CACHE STRING
    "A command that compiles static C++ programs for ${architecture} Linux")
  separate_arguments(compiler UNIX_COMMAND "${MCP_BOX_INIT_COMPILER_${architecture}}")
  set(program ${init_folder}/${architecture})
  find_program(gcc_for_${processor} ${processor}-linux-gnu-g++)
  find_program(zig zig)
  if(NOT compiler AND CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR STREQUAL processor)
    add_executable(init-${architecture} ${init_sources})
    set_target_properties(init-${architecture} PROPERTIES
      OUTPUT_NAME ${architecture} RUNTIME_OUTPUT_DIRECTORY ${init_folder})
    target_link_libraries(init-${architecture} PRIVATE box_warnings)
    target_compile_options(init-${architecture} PRIVATE ${init_compile_options})
    target_link_options(init-${architecture} PRIVATE ${init_link_options})
  else()
    if(NOT compiler AND gcc_for_${processor})
      set(compiler ${gcc_for_${processor}})
    elseif(NOT compiler AND zig)
      set(compiler ${zig} c++ -target ${processor}-linux-musl)
    elseif(NOT compiler)
      message(WARNING "This build will have no init for ${architecture} engines. To add it, install "
        "${processor}-linux-gnu-g++ or zig, or set MCP_BOX_INIT_COMPILER_${architecture}.")
      return()
    endif()
    add_custom_command(OUTPUT ${program}
      COMMAND ${compiler} -std=c++20 -I${PROJECT_SOURCE_DIR} ${init_compile_options}
              ${init_sources} ${init_link_options} -o ${program}
      DEPENDS ${init_sources} ${init_headers}
      COMMENT "Building the init for ${architecture}" VERBATIM)
    add_custom_target(init-${architecture} DEPENDS ${program})
  endif()
  add_dependencies(inits init-${architecture})
  set(init_programs ${init_programs} ${program} PARENT_SCOPE)
endfunction()

box_init(amd64 x86_64)
box_init(arm64 aarch64)
if(NOT init_programs)
  message(FATAL_ERROR "mcp-box needs an init for amd64 or arm64 Linux; see the warnings above.")
endif()
box_embed(box_launcher init_files ${init_folder} ${init_programs})
add_dependencies(box_launcher inits)
