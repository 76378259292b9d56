#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "profiles/server.hpp"

// A host:// server is a program of this machine. Its image is empty, and its files are mounted.
namespace box::profiles {

inline constexpr std::string_view kHostScheme = "host://";
// Each of these is a folder of the host's programs and libraries, a link into /usr, or missing.
inline constexpr std::array kSystemFolders{"/usr",   "/bin",   "/sbin",  "/lib",
                                           "/lib32", "/lib64", "/libx32"};

// Throws a UsageError if `typed` names no command.
Server host_server(std::string_view typed);

// Returns the system folders that are links on this machine, with their targets. They are all that
// the image holds.
std::map<std::string, std::string> host_image_links();
std::string host_image_name();

}  // namespace box::profiles
