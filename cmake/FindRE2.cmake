# Debian ships no CMake package for RE2.
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2_PC QUIET IMPORTED_TARGET GLOBAL re2)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(RE2 REQUIRED_VARS RE2_PC_LINK_LIBRARIES)
if(RE2_FOUND AND NOT TARGET RE2::RE2)
  # Its flags include a -std=c++11 that would override ours.
  set_property(TARGET PkgConfig::RE2_PC PROPERTY INTERFACE_COMPILE_OPTIONS "")
  add_library(RE2::RE2 ALIAS PkgConfig::RE2_PC)
endif()
