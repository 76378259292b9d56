#pragma once

#include <vector>

#include "launcher/host/host_needs.hpp"

namespace box::launcher {

// Returns the virtual environment that the program is in, or an empty path.
Path environment_of(const Path& program);

// Adds a virtual environment, and the projects that are installed in it as editable. Returns the
// Pythons that it runs on, which the caller must add. `is_vouched` is false if only an untrusted
// file led here.
std::vector<Path> add_environment(const Path& environment, bool is_vouched,
                                  const HostSearch& search, HostNeeds& needs);

// Adds what `pip install --user` has installed for this Python.
void add_user_packages(const Path& python, HostNeeds& needs);

// Has `uv run` use the project as it is, since it can't write there. `project` may be empty,
// and `home` is the box's.
// Returns the Pythons of the project's environment, which the caller must add.
std::vector<Path> prepare_uv(const Path& project, const std::string& home, HostNeeds& needs);

}  // namespace box::launcher
