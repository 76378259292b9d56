#pragma once

#include <map>
#include <string>

#include "base/text/yaml.hpp"
#include "config/options.hpp"

namespace box::config {

inline constexpr std::string_view kProjectFileName = "mcp-box.yaml";

// One server of a project file, with the defaults under it and every path absolute.
struct ProjectServer {
  // "file:line" of the key that an error starts with, as in "--memory: ...", else of the server.
  const std::string& place_of(std::string_view error) const;

  std::string name;
  Path file;  // Its folder has no link in it.
  std::string server;
  Strings args;
  Options options;   // All but `policy`.
  Options defaults;  // Those that `defaults` gave, before the server's own went on top.
  std::vector<yaml::Node> policies;  // Each a name, a path, or a whole policy.
  std::map<std::string, std::string, std::less<>> places;  // By key; the server's own is under "".
  // What any of the project's servers mounts and obeys. The caller fills these in.
  std::vector<Path> workspaces;
  std::vector<Path> mount_sources;
  std::vector<Path> policy_files;
  std::map<std::string, std::string> variables;  // Those that it names, with their places.
};

// An mcp-box.yaml. Throws a UsageError that names file and line.
class Project {
 public:
  enum class Variables { read, unread };

  // With no path, the one in the working folder.
  static Project load(const std::optional<std::string>& typed);
  Project(std::string_view text, Path file);

  const Path& file() const { return file_; }
  Strings names() const;
  // `base` goes under the defaults. An unread variable is its default, or else a word.
  ProjectServer server(const std::string& name, Variables variables,
                       const Options& base = {}) const;

 private:
  Path file_;
  yaml::Node root_;
};

// mcp-box.lock for mcp-box.yaml.
Path lock_file_of(const Path& project_file);

}  // namespace box::config
