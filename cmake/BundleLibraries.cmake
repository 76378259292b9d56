# Install script: copies what PROGRAM links to, save the C and C++ runtimes, with its licences.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${PROGRAM} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
# Parts of these are compiled or linked into the program itself.
# Debian's package of Boost's headers has their version in its name.
execute_process(COMMAND dpkg-query --search /usr/include/boost/beast.hpp OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "^[^:]+" packages "${owner}")
list(APPEND packages libcli11-dev libdtl-dev libhowardhinnant-date-dev libsqlite3-dev libssl-dev nlohmann-json3-dev)
foreach(library IN LISTS libraries)
  file(INSTALL ${library} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/mcp-box FOLLOW_SYMLINK_CHAIN)
  get_filename_component(name ${library} NAME)
  execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  list(APPEND packages ${package})
endforeach()
foreach(package IN LISTS packages)
  file(INSTALL /usr/share/doc/${package}/copyright
    DESTINATION ${CMAKE_INSTALL_PREFIX}/share/doc/mcp-box/licences RENAME ${package})
endforeach()
