#pragma once

#include <map>
#include <string>

#include "base/text/yaml.hpp"
#include "config/options.hpp"

namespace box::config {

inline constexpr std::string_view kProjectFileName = "mcp-box.yaml";
inline constexpr size_t kMaxServers = 100;

// Holds one server of a project file, with the defaults applied and every path absolute.
struct ProjectServer {
  // Returns the "file:line" of the key that an error starts with, as in "--memory: ...". For any
  // other error it returns the server's own place.
  const std::string& place_of(std::string_view error) const;

  std::string name;
  Path file;  // The path of its folder has no link in it.
  std::string server;
  Strings args;
  Options options;                   // `policy` is not among these.
  Options defaults;                  // These are the options before the server's own went on top.
  std::vector<yaml::Node> policies;  // Each is a name, a path, or a whole policy.
  // This maps each key to its "file:line". The server's own place is under "".
  std::map<std::string, std::string, std::less<>> places;
  // This maps each variable that the server names to its "file:line".
  std::map<std::string, std::string> variables;
  // The caller fills these with the paths that any of the project's servers mounts or obeys.
  std::vector<Path> workspaces;
  std::vector<Path> mount_sources;
  std::vector<Path> policy_files;
};

// Reads an mcp-box.yaml. Each method throws a UsageError that names the file and line.
class Project {
 public:
  // An unread ${VARIABLE} stands for its default, or else for its own name.
  enum class Variables { read, unread };

  // Loads the file at this path, or else the one in the working folder.
  static Project load(const std::optional<std::string>& typed);
  Project(std::string_view text, Path file);

  const Path& file() const { return file_; }
  Strings names() const;
  // Returns the named server. The file's defaults go on top of `base`.
  ProjectServer server(const std::string& name, Variables variables,
                       const Options& base = {}) const;

 private:
  Path file_;
  yaml::Node root_;
};

// Reads the `defaults` of the user's settings, which have the keys of a project's. The result has
// only options and policies. Throws a UsageError that names the file and line.
ProjectServer read_defaults(const yaml::Node& defaults, const Path& file,
                            Project::Variables variables);

// Returns the path of a project's lock file, such as mcp-box.lock for mcp-box.yaml.
Path lock_file_of(const Path& project_file);

}  // namespace box::config
