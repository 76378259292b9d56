#pragma once

#include <string>

namespace box::config {

// Says whose pins, grants and data these are: one server, under one name, in one project or
// workspace.
struct Owner {
  // Returns the name of the owner's files in the state folder.
  std::string key() const;
  // Returns the project file, or else the workspace. That is empty if it is temporary.
  const std::string& place() const { return project.empty() ? workspace : project; }

  std::string server;  // This names no version.
  std::string name;
  std::string workspace;
  std::string project;
};

}  // namespace box::config
