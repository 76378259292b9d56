#pragma once

#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

#include "history/cursor.hpp"
#include "history/file_tree.hpp"

namespace box::history {

inline constexpr size_t kMostPaths = 500'000;
inline constexpr size_t kDeepestFolder = 100;

// Goes through the stale paths of a tree once, and brings the tree up to date with the workspace.
class Scan {
 public:
  // Hears what a scan finds. A method may throw, which leaves the tree unfit for use.
  class Listener {
   public:
    virtual ~Listener() = default;
    // The path was looked at again. Its version may be the same, and may be that of nothing.
    virtual void update(const Change& change, const FileStamp& stamp) = 0;
    // The path is no longer tracked, though it has not changed.
    virtual void forget(const std::string& path) = 0;
    // `reason` is "ignored", "large", "unreadable" or "deep".
    virtual void leave_out(const std::string& path, std::string_view reason) = 0;
    // Returns false if there is no room for these bytes.
    virtual bool keep(const Version& version, std::string_view bytes) = 0;
    // A first scan has found this file, and goes by it from here on.
    virtual void take_ignore_file(IgnoreFile& file, const Version& version) = 0;
    // This is called for each folder and file, so that a long scan can be ended.
    virtual void go_on() = 0;
  };

  struct Setup {
    Path workspace;
    uint64_t max_file = 0;
    bool is_first = false;   // Only a run's first scan reads .gitignore files.
    Timestamp last_began{};  // The scan before this one began then, if that is known.
  };

  Scan(const Setup& setup, FileTree& tree, Scope& scope, Listener& listener)
      : setup_(setup), tree_(tree), scope_(scope), listener_(listener) {}

  // Finds what came and went, and which files must be read.
  void walk();
  // Reads those files, and has the listener keep them.
  void read_files();

  // After a first walk(), this returns the size of all the files that are to be kept.
  uint64_t bytes() const { return bytes_; }
  // After walk(), this returns the size of those that must be read.
  uint64_t unread_bytes() const { return unread_bytes_; }
  // Returns true if a file with several names has changed, which the system reports for only one.
  bool has_met_hard_link() const { return has_met_hard_link_; }
  bool has_too_many_paths() const { return has_too_many_paths_; }
  bool lacks_room() const { return refused_files_ > 0; }

 private:
  struct Unread {
    std::string path;
    Node* node = nullptr;
  };

  void visit(const std::string& path, Node& node, size_t depth);
  void examine(const std::string& path, Node& node, size_t depth);
  void list(const std::string& path, Node& folder);
  void read_ignore_file(const std::string& folder);
  bool admit(const std::string& path, const Node& folder, Node& node);
  void set_version(const std::string& path, Node& node, Version version, const FileStamp& stamp,
                   bool is_from_elsewhere = false);
  bool is_moved_in(const std::string& path, const FileStamp& stamp);
  void remove_children(const std::string& path, Node& node);
  void forget(const std::string& path, const Node& node);

  Setup setup_;
  FileTree& tree_;
  Scope& scope_;
  Listener& listener_;
  Cursor cursor_{setup_.workspace, Cursor::Purpose::read};
  Timestamp began_ = wall_time();
  std::vector<Unread> unread_;
  size_t paths_ = 0;
  std::unordered_set<uint64_t> loose_inodes_;  // These tracked files may have been renamed.
  uint64_t bytes_ = 0;
  uint64_t unread_bytes_ = 0;
  bool has_met_hard_link_ = false;
  size_t refused_files_ = 0;
  bool has_too_many_paths_ = false;
};

}  // namespace box::history
