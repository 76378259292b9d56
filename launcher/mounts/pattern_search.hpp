#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/os/file_stamp.hpp"
#include "launcher/spec.hpp"
#include "policy/path_pattern.hpp"

namespace box::launcher {

// Finds the paths that match a sandbox's patterns, and later those that have appeared since. It
// follows no link, and it blocks.
class PatternSearch {
 public:
  using OnFolder = std::function<void(const Path&)>;

  explicit PatternSearch(const std::vector<GuardedPattern>& patterns);

  // Lists each folder that is new or has changed since the last call, and returns the new matches.
  // `before_listing` hears of each such folder. Throws a Failure past a limit, or if a folder of
  // the user's can't be read.
  std::vector<GuardedPath> update(const OnFolder& before_listing = [](const Path&) {});
  void for_each_folder(const OnFolder& visit) const;

 private:
  struct Wanted {
    policy::PathPattern pattern;
    bool hidden = false;
  };
  // Holds the search of one mounted folder.
  struct Area {
    std::vector<Wanted> wanted;
    // Each folder that was listed has its path from the top. An empty stamp matches no folder.
    std::map<std::string, FileStamp> folders{{"", {}}};
  };

  void list(const Path& top, Area& area, const std::string& folder, std::deque<std::string>& queue);
  void add_match(const Path& path, bool hidden);

  std::map<Path, Area> areas_;
  std::map<Path, bool> matches_;  // The value is true if the path is hidden.
  std::vector<GuardedPath> news_;
};

}  // namespace box::launcher
