# Debian ships no CMake package for utf8proc.
find_package(PkgConfig REQUIRED)
pkg_check_modules(UTF8PROC QUIET IMPORTED_TARGET GLOBAL libutf8proc)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Utf8proc REQUIRED_VARS UTF8PROC_LINK_LIBRARIES)
if(Utf8proc_FOUND AND NOT TARGET Utf8proc::Utf8proc)
  # Its flags include a definition that is meant for building the library itself.
  set_property(TARGET PkgConfig::UTF8PROC PROPERTY INTERFACE_COMPILE_OPTIONS "")
  add_library(Utf8proc::Utf8proc ALIAS PkgConfig::UTF8PROC)
endif()
