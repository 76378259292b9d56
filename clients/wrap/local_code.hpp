#pragma once

#include <functional>

#include "clients/wrap/plain_entry.hpp"
#include "clients/wrap/runner_command.hpp"

// These choose between host:// and a package, by what is on the disk.
namespace box::clients {

// Returns where a path in the entry leads, or an empty path if that is not known.
using PathFinder = std::function<Path(const std::string& typed)>;

// Returns the nearest folder above the file that is a Node or Python project, or an empty path.
Path package_folder_of(const Path& file);

// If the command is a `uv run` with no .venv to use, makes it a uvx:// server, since uv would
// download its dependencies at each start.
void package_script_of_uv(RunnerCommand& command, const PathFinder& find);

// If such a `uv run` has a --directory, returns the entry as if a shell had gone there first.
PlainEntry in_folder_of_uv(PlainEntry entry, const ClientVariables& client);

// Tells a launcher such as uv or npm where its project is, in place of a shell's `cd`.
void point_launcher_at(RunnerCommand& command, const std::string& folder);

// If `npx` would run a program that is installed in `folder` or above, makes that the command.
void prefer_installed_program(RunnerCommand& command, const Path& folder);

// Makes a local command into a package that is built from its project's folder. Throws a UsageError
// if it has none.
void package_local_code(RunnerCommand& command, const PathFinder& find);

}  // namespace box::clients
