#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/os/edit_watch.hpp"
#include "base/os/files.hpp"
#include "history/change.hpp"
#include "history/scope.hpp"

namespace box::history {

// Holds what the last snapshot found at one path.
struct Node {
  // Returns null if there is no such child.
  Node* child(std::string_view wanted);

  std::string name;
  Version version;
  FileStamp stamp;             // This is empty unless it vouches for the version and the children.
  bool is_stale = true;        // The next scan must look at this path.
  Ignored ignored{};           // An ignored folder has a node if it was tracked before.
  std::vector<Node> children;  // These are sorted by name.
};

// Holds the last snapshot of a workspace, and finds out which of its paths may have changed since.
class FileTree {
 public:
  explicit FileTree(Path workspace) : workspace_(std::move(workspace)) {}

  Node& root() { return root_; }
  // Adds a stored path, or returns false if its folder is unknown. The paths must come sorted.
  bool add(const std::string& path, const Version& version, const FileStamp& stamp);
  // Has the system report the edits in this open folder from now on.
  void watch(const std::string& path, int folder);

  // Marks the paths that the system says were edited. Returns false if it can't tell.
  bool mark_reported_paths();
  // Looks at every path, on several threads, and marks those whose stamps differ.
  void mark_differing_paths();

 private:
  Node* find(const std::string& path);

  Path workspace_;
  Node root_{.name = "."};
  std::optional<EditWatch> watch_{std::in_place};  // This ends once a folder can't be watched.
  std::map<int, std::string> watched_folders_;
};

}  // namespace box::history
