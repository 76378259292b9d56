#pragma once

#include <string>
#include <string_view>

#include "base/text/text.hpp"

namespace box::policy {

// Knows where the workspace and the home folder are in a box, in order to read the paths in a call.
struct PathContext {
  // Returns the absolute path, with no "file://", "..", "//" or "~", and with the workspace as
  // /workspace.
  std::string normalise(std::string_view path) const;

  // Describes a folder or file of the box, for the hint that a failed write gets.
  struct Place {
    std::string path;  // This is normalised.
    // This names the place to the user. It is empty if the place can be written.
    std::string what;
    // "{}" in this stands for the folder that the server wrote to. It ends with a full stop if it
    // is no change to the server's entry.
    std::string fix;
  };

  std::vector<Place> places;
  std::string working_folder;  // This is empty if the server starts in its image's own.
  Strings workspace_aliases;   // The workspace is also mounted at these paths.
  std::string home = "/home/mcp-box";
  // If this is true, some mount takes .ENV for .env, so a rule that forbids a path ignores case.
  bool ignores_case = false;
};

// Returns true if the path is the folder or lies in it. Both must be normalised.
bool starts_in(std::string_view path, std::string_view folder);
// Returns true for a `file:` URL, and for a URI with no scheme.
bool names_file(const std::string& uri);
// Returns the other paths that some server would take a `file:` URL for.
Strings other_readings(const std::string& text);

}  // namespace box::policy
