# Debian ships no CMake package for libyaml.
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBYAML QUIET IMPORTED_TARGET GLOBAL yaml-0.1)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Libyaml REQUIRED_VARS LIBYAML_LINK_LIBRARIES VERSION_VAR LIBYAML_VERSION)
if(Libyaml_FOUND AND NOT TARGET Libyaml::Libyaml)
  add_library(Libyaml::Libyaml ALIAS PkgConfig::LIBYAML)
endif()
