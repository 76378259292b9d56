#pragma once

#include <string>

#include "launcher/host/host_needs.hpp"

namespace box::launcher {

// Returns the program that a shell would run for this name or path. A version manager's shim is
// replaced by the program that it stands for. Throws a UsageError if there is none.
Path locate_program(const std::string& command, const HostSearch& search);

// Adds what the program needs in order to run: its installation or virtual environment, and its
// interpreter's. Returns the path by which it runs in the box. Throws a UsageError.
Path add_program(const Path& program, const HostSearch& search, HostNeeds& needs);

// Returns true for a program that runs code which its arguments name, such as node or python3.12.
bool is_interpreter(const Path& program);

}  // namespace box::launcher
