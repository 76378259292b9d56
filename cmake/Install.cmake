# `cmake --install` lays out the program and its manual. CPack adds the libraries that it links to,
# since their package names and versions differ from one release of Debian or Ubuntu to the next.
include(GNUInstallDirs)

set(reference ${PROJECT_BINARY_DIR}/reference)
file(MAKE_DIRECTORY ${reference})
foreach(part
    "man;mcp-box.1;${CMAKE_INSTALL_MANDIR}/man1"
    "bash;mcp-box;${CMAKE_INSTALL_DATADIR}/bash-completion/completions"
    "zsh;_mcp-box;${CMAKE_INSTALL_DATADIR}/zsh/site-functions"
    "fish;mcp-box.fish;${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
  list(POP_FRONT part kind name folder)
  add_custom_command(TARGET mcp-box POST_BUILD COMMAND mcp-box __reference ${kind} > ${reference}/${name})
  install(FILES ${reference}/${name} DESTINATION ${folder} COMPONENT program)
endforeach()

# On macOS, scripts/package adds the libraries and names each by its path.
if(NOT APPLE)
  # Also in the build, where CMake would else pad it with empty entries, which mean the working folder.
  set_target_properties(mcp-box PROPERTIES
    INSTALL_RPATH "$ORIGIN/../lib/mcp-box" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  # The old kind of search path also holds for the libraries' own libraries.
  target_link_options(mcp-box PRIVATE LINKER:--disable-new-dtags)
endif()
install(TARGETS mcp-box COMPONENT program)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(DIRECTORY docs examples schemas DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)

if(APPLE)
  return()
endif()

# Debian's zsh looks here.
install(FILES ${reference}/_mcp-box DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions
  COMPONENT packaged EXCLUDE_FROM_ALL)
install(CODE "set(PROGRAM \"$<TARGET_FILE:mcp-box>\")" COMPONENT packaged EXCLUDE_FROM_ALL)
install(SCRIPT ${PROJECT_SOURCE_DIR}/cmake/BundleLibraries.cmake COMPONENT packaged EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME mcp-box-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs MCP servers in locked containers")
set(CPACK_PACKAGE_DESCRIPTION "A proxy that refuses the tool calls that a policy denies, and records every call.")
set(CPACK_PACKAGE_CONTACT "The mcp-box maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_CMAKE_PROJECTS
  "${PROJECT_BINARY_DIR};mcp-box;program;/" "${PROJECT_BINARY_DIR};mcp-box;packaged;/")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "docker.io | docker-ce | docker-ce-cli | podman")
include(CPack)
