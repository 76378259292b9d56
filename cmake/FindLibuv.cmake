# Debian ships no CMake package for libuv.
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBUV QUIET IMPORTED_TARGET GLOBAL libuv>=1.43)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Libuv REQUIRED_VARS LIBUV_LINK_LIBRARIES VERSION_VAR LIBUV_VERSION)
if(Libuv_FOUND AND NOT TARGET Libuv::Libuv)
  add_library(Libuv::Libuv ALIAS PkgConfig::LIBUV)
endif()
