#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "policy/path_pattern.hpp"

namespace box::history {

// Names what the server is not shown. Each path starts at the workspace.
struct Hidden {
  bool operator==(const Hidden&) const = default;

  std::set<std::string> paths;
  std::set<std::string> patterns;
};

// Holds a .gitignore as it was when the run began.
struct IgnoreFile {
  std::string folder;
  std::string text;
  bool is_by_call = false;  // A call of an earlier run wrote this text.
};

// Says whose .gitignore has a path ignored.
enum class Ignored { no, by_call, by_user };

// Decides which paths of a workspace one run keeps in its history.
class Scope {
 public:
  void hide(const Hidden& more);
  void add(const IgnoreFile& file);

  bool hides(const std::string& path) const;
  // This goes by the path alone. What lies in an ignored folder is ignored too.
  Ignored ignores(const std::string& path, bool is_folder) const;

 private:
  struct Rule {
    policy::PathPattern pattern;
    bool negates = false;
    bool only_folders = false;
    bool is_by_call = false;
  };

  std::set<std::string> hidden_paths_;
  std::vector<policy::PathPattern> hidden_patterns_;
  std::map<std::string, std::vector<Rule>> rules_;  // The key is the folder of their file.
  size_t rule_count_ = 0;
};

}  // namespace box::history
