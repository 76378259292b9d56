# The toolchain of scripts/build-macos, which lays out the folder that MCP_BOX_MACOS_ROOT names:
# zig's commands for one processor in tools/, and the libraries in prefix/.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 24.0.0)
set(root $ENV{MCP_BOX_MACOS_ROOT})
cmake_path(GET root FILENAME CMAKE_SYSTEM_PROCESSOR)
set(CMAKE_C_COMPILER ${root}/tools/cc)
set(CMAKE_CXX_COMPILER ${root}/tools/c++)
set(CMAKE_AR ${root}/tools/ar CACHE FILEPATH "")
set(CMAKE_RANLIB ${root}/tools/ranlib CACHE FILEPATH "")
# CMake insists on this tool, though only shared libraries would need it.
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "")
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

set(CMAKE_FIND_ROOT_PATH ${root}/prefix)
set(CMAKE_PREFIX_PATH /)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_LIBDIR} ${root}/prefix/lib/pkgconfig)
