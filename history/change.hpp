#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/file_stamp.hpp"

namespace box::history {

// Says what was at a path at one time: a file, a link, a folder, or nothing.
struct Version {
  // Returns the version of something whose bytes are not in the store.
  static Version unkept(const FileStamp& stamp);

  bool exists() const { return mode != 0; }
  bool is_folder() const { return S_ISDIR(mode); }
  bool is_file() const { return S_ISREG(mode); }
  bool is_link() const { return S_ISLNK(mode); }
  uint32_t permissions() const { return mode & 07777U; }
  // Returns true if the store has all that it takes to make this again.
  bool is_kept() const { return !content.starts_with('~'); }
  bool operator==(const Version&) const = default;

  uint32_t mode = 0;  // This is stat()'s, or 0 if nothing is there.
  uint64_t size = 0;
  // This is the SHA-256 of a file's bytes or a link's target. If those are not kept, it is "~" and
  // a text that changes when they do.
  std::string content;
};

// Describes how one path differs between two snapshots.
struct Change {
  // Returns "added", "changed" or "deleted".
  std::string_view kind() const {
    return !before.exists() ? "added" : !after.exists() ? "deleted" : "changed";
  }
  // Returns the path, with a slash at its end if it is a folder's.
  std::string shown_path() const {
    return (after.exists() ? after : before).is_folder() ? path + "/" : path;
  }

  std::string path;  // This starts at the workspace, which is itself ".".
  Version before;
  Version after;
  bool is_moved_in = false;  // The file came from a path that is not tracked.
};

using Changes = std::vector<Change>;

// These are the `seq` of some calls' records. A plain command has that of its `start` record.
using Calls = std::vector<uint64_t>;

// Holds what changed from one snapshot to the next.
struct Step {
  Calls calls;           // These were open meanwhile. With none, the step fell between calls.
  bool is_late = false;  // mcp-box was killed, and the second snapshot was taken later.
  Changes changes;
};

// Returns each path's changes, the oldest first.
std::map<std::string, Changes> changes_by_path(const std::vector<Step>& steps);
// Returns what the steps changed in all, sorted by path. A path comes more than once if something
// else changed it between two of them.
Changes net_changes(const std::vector<Step>& steps);

// Returns the changes sorted by path, without each folder that only came or went with its files.
Changes worth_listing(Changes changes);

// An undo prepares a file beside its place, under a name that starts with this.
inline constexpr std::string_view kDraftPrefix = ".mcp-box-undo-";

// Returns "." for a path at the top of the workspace.
std::string folder_of(std::string_view path);
std::string path_in(std::string_view folder, std::string_view name);

}  // namespace box::history
