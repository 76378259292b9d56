cmake_minimum_required(VERSION 3.22)
project(mcp-box VERSION 0.1.0 LANGUAGES CXX)

option(MCP_BOX_TESTS "Build the tests and the benchmark" OFF)
option(MCP_BOX_WERROR "Treat warnings as errors" OFF)
option(MCP_BOX_SANITIZE "Build with ASan and UBSan, and the fuzzers; needs Clang" OFF)
option(MCP_BOX_PORTABLE "Use none of the calls that only Linux has, as on other systems" OFF)
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(MCP_BOX_PORTABLE ON)
endif()
set(MCP_BOX_REGISTRY "" CACHE STRING "Where the built-in servers' images are published")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Targets)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
# Most sandboxes use only a hash, and loading the shared libraries costs each a megabyte.
cmake_path(REPLACE_EXTENSION OPENSSL_CRYPTO_LIBRARY .a OUTPUT_VARIABLE static_crypto)
cmake_path(REPLACE_EXTENSION OPENSSL_SSL_LIBRARY .a OUTPUT_VARIABLE static_ssl)
if(EXISTS ${static_crypto} AND EXISTS ${static_ssl})
  set_target_properties(OpenSSL::Crypto PROPERTIES IMPORTED_LOCATION ${static_crypto})
  set_target_properties(OpenSSL::SSL PROPERTIES IMPORTED_LOCATION ${static_ssl})
  # A static library doesn't name the libraries that it needs, such as zlib and zstd on Debian 13.
  pkg_check_modules(LIBCRYPTO REQUIRED libcrypto)
  list(REMOVE_ITEM LIBCRYPTO_STATIC_LIBRARIES crypto)
  target_link_libraries(OpenSSL::Crypto INTERFACE ${LIBCRYPTO_STATIC_LIBRARIES})
endif()
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
# Only --track uses it, and the shared library would cost every other sandbox memory too.
cmake_path(REPLACE_EXTENSION SQLite3_LIBRARY .a OUTPUT_VARIABLE static_sqlite)
if(EXISTS ${static_sqlite} AND NOT APPLE)
  set_target_properties(SQLite::SQLite3 PROPERTIES IMPORTED_LOCATION ${static_sqlite})
endif()
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
# Debian ships no CMake package for these five.
pkg_check_modules(CARES REQUIRED IMPORTED_TARGET libcares)
pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv>=1.43)
pkg_check_modules(LIBYAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
# RE2's flags have a -std=c++11 that would override ours, and utf8proc's have a definition that is
# meant for building the library itself.
set_property(TARGET PkgConfig::RE2 PkgConfig::UTF8PROC PROPERTY INTERFACE_COMPILE_OPTIONS "")
# Only the headers of these three are used.
find_path(BEAST_INCLUDE_DIR boost/beast/http/parser.hpp REQUIRED)
find_path(DATE_INCLUDE_DIR date/date.h REQUIRED)
find_path(DTL_INCLUDE_DIR dtl/dtl.hpp REQUIRED)

box_library(base
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE OpenSSL::Crypto PkgConfig::CARES PkgConfig::LIBUV PkgConfig::LIBYAML PkgConfig::UTF8PROC
          Iconv::Iconv simdjson::simdjson Threads::Threads)
target_include_directories(box_base SYSTEM PRIVATE ${DATE_INCLUDE_DIR} ${DTL_INCLUDE_DIR})
box_library(policy PUBLIC box_base PRIVATE PkgConfig::RE2)
box_library(audit PUBLIC box_base PRIVATE PkgConfig::RE2)
box_library(history PUBLIC box_base box_policy PRIVATE SQLite::SQLite3 Threads::Threads ${CMAKE_DL_LIBS})
box_library(profiles PUBLIC box_base box_policy)
box_library(config PUBLIC box_base box_policy)
box_library(launcher PUBLIC box_base box_profiles)
box_library(proxy PUBLIC box_base box_policy box_audit PRIVATE OpenSSL::SSL ZLIB::ZLIB)
target_include_directories(box_proxy SYSTEM PRIVATE ${BEAST_INCLUDE_DIR})
# Its headers are large, and its macros should reach no other file.
set_source_files_properties(proxy/gate/http/message_reader.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
box_library(sandbox PUBLIC box_config box_history box_launcher box_proxy)
box_library(clients PUBLIC box_sandbox)
box_library(cli PUBLIC box_clients PRIVATE CLI11::CLI11)
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS
  "MCP_BOX_VERSION=\"${PROJECT_VERSION}\";MCP_BOX_REGISTRY=\"${MCP_BOX_REGISTRY}\"")

file(GLOB_RECURSE profile_data CONFIGURE_DEPENDS profiles/*/*)
list(FILTER profile_data EXCLUDE REGEX "__pycache__|node_modules")
box_embed(box_profiles profile_files ${PROJECT_SOURCE_DIR}/profiles ${profile_data})

file(GLOB page_files CONFIGURE_DEPENDS audit/view/page/*)
box_embed(box_audit page_files ${PROJECT_SOURCE_DIR}/audit/view/page ${page_files})

box_embed(box_config schema_files ${PROJECT_SOURCE_DIR}/schemas ${PROJECT_SOURCE_DIR}/schemas/project.json)

include(Init)

add_executable(mcp-box cli/main.cpp)
target_link_libraries(mcp-box PRIVATE box_cli)
# The loader reads every relocation, so packing them saves each sandbox half a megabyte. The check
# runs a program because a linker may know this format though the C library does not.
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
  include(CheckSourceRuns)
  set(CMAKE_REQUIRED_LINK_OPTIONS -Wl,--fatal-warnings,-z,pack-relative-relocs)
  check_source_runs(CXX "int main() {}" HAVE_PACKED_RELOCATIONS)
  unset(CMAKE_REQUIRED_LINK_OPTIONS)
  if(HAVE_PACKED_RELOCATIONS)
    target_link_options(mcp-box PRIVATE LINKER:-z,pack-relative-relocs)
  endif()
endif()
# The manual is written by the program itself, so it must be able to run here.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  include(Install)
endif()

if(MCP_BOX_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
