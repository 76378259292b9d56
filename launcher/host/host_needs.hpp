#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/text/text.hpp"
#include "launcher/mounts/mount_rules.hpp"

namespace box::launcher {

// Says from where a host:// server is looked for.
struct HostSearch {
  // Returns true if a server may have written the path. What such a file points at outside its own
  // folder is not mounted on its word, unless that is an interpreter.
  bool is_untrusted(const Path& path) const;

  Path start;  // Relative paths start here.
  // These are the workspace, which another server may write if this one can't, and writable mounts.
  std::vector<Path> open_folders;
  const MountRules& rules;
};

// Gathers what a host:// server needs in its box, besides the system folders.
struct HostNeeds {
  // Adds the path if it exists.
  void add(const Path& path);
  // Tells the user of a folder that is left out, since only an untrusted file names it.
  void warn_of(const Path& file, const Path& folder);

  std::set<Path> paths;  // Each is mounted read-only under this name, which may have links in it.
  Strings program_folders;  // These come first on PATH.
  std::map<std::string, std::string> variables;
  Strings warnings;
};

// Returns "" for a file that is missing, or that is a pipe and so might never end.
std::string text_of_plain_file(const Path& file);
// Returns nothing for a folder that can't be read.
std::vector<Path> entries_of(const Path& folder);

// Returns true if the path lies in a folder that every host:// server has.
bool is_in_system_folder(const Path& path);

}  // namespace box::launcher
