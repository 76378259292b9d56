#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os/files.hpp"
#include "base/text/text.hpp"
#include "history/change.hpp"

namespace box::history {

// Reaches the paths of a workspace one name at a time, and follows no link, so that a running
// server can't lead it outside. It keeps the folders on the way open for the next path.
class Cursor {
 public:
  // A server can take away the user's own permissions. To `read` or `write`, the cursor gives them
  // back while it is in that folder. To `peek`, it changes nothing.
  enum class Purpose { peek, read, write };

  // Names an entry of an open folder. It is valid until the cursor's next call.
  struct Place {
    int folder = -1;
    std::string name;
  };

  // Holds what is at a path now.
  struct Found {
    FileStamp stamp;
    Version version;
    std::string bytes;  // These are empty unless the version is kept.
  };

  Cursor(Path workspace, Purpose purpose) : workspace_(std::move(workspace)), purpose_(purpose) {}
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() { leave_below(0); }

  // These three return -1 or nothing, with errno set, if the path is out of reach. They throw a
  // Failure for an error that is not about the path, such as a failing disk.

  // The descriptor is valid until the next call.
  int enter(const std::string& folder);
  std::optional<Place> locate(const std::string& path);
  std::optional<FileStamp> stamp_of(const std::string& path);

  // Returns the folder's names, sorted, or nothing if it is out of reach.
  std::optional<Strings> list(const std::string& folder);
  // A file's version is not kept if it is larger than `max_bytes`, or can't be read. The version
  // does not exist if the path is out of reach.
  Found read(const std::string& path, uint64_t max_bytes);

 private:
  struct Level {
    std::string name;
    Fd fd;
    std::optional<uint32_t> own_mode;  // The folder gets this back when the cursor leaves it.
  };

  bool descend(std::string name);
  void leave_below(size_t depth);
  Fd open_entry(const Place& place, int flags, std::optional<uint32_t>& own_mode) const;
  void add_permissions(Level& level, uint32_t wanted) const;
  void read_file_into(Found& found, const Place& place, uint64_t max_bytes) const;
  void fail_unless_out_of_reach(const std::string& name) const;

  Path workspace_;
  Purpose purpose_;
  std::vector<Level> levels_;  // The first is the workspace.
};

}  // namespace box::history
