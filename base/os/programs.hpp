#pragma once

#include <optional>
#include <string>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box {

// Returns the absolute folders on PATH, and then the usual places for programs. A client that was
// started from a desktop has a short PATH.
Strings program_folders();

// Returns true if the path leads to a regular file that we may execute.
bool is_program(const Path& path);

// Returns the first program of that name in program_folders().
std::optional<Path> find_program(const std::string& name);

// Returns a path to the program that still works after an upgrade. Homebrew keeps each version in a
// folder of its own, and links to the present one.
Path lasting_path_of(const Path& program);

}  // namespace box
