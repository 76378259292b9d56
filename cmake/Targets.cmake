add_library(box_warnings INTERFACE)
target_include_directories(box_warnings INTERFACE ${PROJECT_SOURCE_DIR})
# -Wrestrict misfires inside std::string in GCC 12. Designated initialisers leave fields out on purpose.
target_compile_options(box_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
  $<$<BOOL:${MCP_BOX_WERROR}>:-Werror>)
# New versions of Clang warn of the __COUNTER__ in Catch2's macros.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 20)
  target_compile_options(box_warnings INTERFACE -Wno-c2y-extensions)
endif()
# A unity build includes each source file, so GCC takes its private types for a header's, and warns
# of names that shadow another file's.
if(CMAKE_UNITY_BUILD)
  target_compile_options(box_warnings INTERFACE
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;-Wno-shadow>")
endif()

add_library(box_options INTERFACE)
target_link_libraries(box_options INTERFACE box_warnings)
target_compile_options(box_options INTERFACE -fstack-protector-strong)
if(MCP_BOX_PORTABLE)
  target_compile_definitions(box_options INTERFACE MCP_BOX_PORTABLE)
endif()

if(MCP_BOX_SANITIZE)
  target_compile_definitions(box_options INTERFACE _GLIBCXX_ASSERTIONS)
  target_compile_options(box_options INTERFACE -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  target_link_options(box_options INTERFACE -fsanitize=address,undefined)
endif()

# One source folder is one library. Further arguments are what it links to.
function(box_library folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$|/launcher/init/[^/]*$")
  add_library(box_${folder} STATIC ${sources})
  target_link_libraries(box_${folder} PUBLIC box_options ${ARGN})
endfunction()

# Gives `target` a function box::<name>() that returns the files, by their paths from `root`.
function(box_embed target name root)
  set(output ${PROJECT_BINARY_DIR}/embedded/${name}.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DROOT=${root} "-DFILES=${ARGN}" -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    COMMENT "Embedding ${name}" VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
