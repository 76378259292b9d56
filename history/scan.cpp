#include "history/scan.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace box::history {
namespace {

constexpr uint64_t kLargestIgnoreFile = uint64_t{256} << 10;
// A file whose bytes are in the store needs no room, so a full store is tried with a few more.
constexpr size_t kMostRefusedFiles = 100;
constexpr Milliseconds kBirthTimeTick{20};

size_t count_paths(const Node& node) {
  size_t count = node.version.exists() ? 1 : 0;
  for (const Node& child : node.children) count += count_paths(child);
  return count;
}

}  // namespace

void Scan::walk() {
  const auto top = cursor_.stamp_of(".");
  if (!top || !S_ISDIR(top->mode) || cursor_.enter(".") < 0)
    throw Failure("the workspace " + setup_.workspace.string() + " is gone, or can't be read");
  paths_ = count_paths(tree_.root());
  visit(".", tree_.root(), 0);
}

void Scan::visit(const std::string& path, Node& node, size_t depth) {
  if (node.is_stale) examine(path, node, depth);
  for (Node& child : node.children) {
    if (child.is_stale || !child.children.empty())
      visit(path_in(path, child.name), child, depth + 1);
  }
}

void Scan::examine(const std::string& path, Node& node, size_t depth) {
  const auto stamp = cursor_.stamp_of(path);
  if (!stamp && (errno == EACCES || errno == EPERM)) return;  // Its folder was left out.
  node.is_stale = false;
  if (!stamp) return set_version(path, node, {}, {});
  if (!S_ISDIR(stamp->mode)) {
    if (stamp->size <= setup_.max_file) bytes_ += stamp->size;
    if (*stamp == node.stamp) return;
    if (stamp->size <= setup_.max_file) unread_bytes_ += stamp->size;
    if (!setup_.is_first) loose_inodes_.insert(node.stamp.inode);
    node.stamp = {};
    remove_children(path, node);
    return unread_.push_back({path, &node});
  }
  if (*stamp == node.stamp) return;
  // The system reports nothing of what a folder brings along when it takes another's place.
  if (stamp->inode != node.stamp.inode) {
    for (Node& child : node.children) child.is_stale = true;
  }
  set_version(path, node, {stamp->mode}, *stamp);
  depth < kDeepestFolder ? list(path, node) : listener_.leave_out(path + "/", "deep");
}

void Scan::list(const std::string& path, Node& folder) {
  listener_.go_on();
  // The watch begins before the listing, so that no edit falls between the two.
  if (const int opened = cursor_.enter(path); opened >= 0) tree_.watch(path, opened);
  const auto names = cursor_.list(path);
  if (!names) {
    folder.stamp = {};
    return listener_.leave_out(path + "/", "unreadable");
  }
  if (setup_.is_first && std::ranges::binary_search(*names, ".gitignore")) read_ignore_file(path);
  std::vector<Node> known = std::exchange(folder.children, {});
  folder.children.reserve(names->size());
  auto old = known.begin();
  const auto remove_before = [&](const std::string* name) {
    for (; old != known.end() && (name == nullptr || old->name < *name); ++old)
      set_version(path_in(path, old->name), *old, {}, {});
  };
  for (const std::string& name : *names) {
    remove_before(&name);
    Node node = old != known.end() && old->name == name ? std::move(*old++) : Node{name};
    if (admit(path_in(path, name), folder, node)) folder.children.push_back(std::move(node));
  }
  remove_before(nullptr);
  if (has_too_many_paths_) {
    folder.stamp = {};
    folder.is_stale = true;
  }
}

void Scan::read_ignore_file(const std::string& folder) {
  const std::string path = path_in(folder, ".gitignore");
  if (scope_.hides(path)) return;
  Cursor::Found found = cursor_.read(path, kLargestIgnoreFile);
  if (!found.version.is_file()) return;
  IgnoreFile file{folder, std::move(found.bytes)};
  listener_.take_ignore_file(file, found.version);
  scope_.add(file);
}

// Returns true if the path is to be tracked. One that is tracked stays so for the whole run.
bool Scan::admit(const std::string& path, const Node& folder, Node& node) {
  const bool is_known = node.version.exists();
  if (node.name == ".git" || scope_.hides(path)) {
    forget(path, node);
    return false;
  }
  if (is_known && !setup_.is_first && !node.version.is_folder()) return true;
  const auto stamp = is_known ? std::nullopt : cursor_.stamp_of(path);
  const bool is_folder = stamp ? S_ISDIR(stamp->mode) : node.version.is_folder();
  // A call's edit of a .gitignore must be seen, even if that file names itself.
  node.ignored = node.name == ".gitignore" && !is_folder
                     ? Ignored::no
                     : std::max(folder.ignored, scope_.ignores(path, is_folder));
  // Only the user's own rule ends the tracking of a path, and only when a run begins.
  if (is_known ? setup_.is_first && node.ignored == Ignored::by_user
               : node.ignored != Ignored::no) {
    forget(path, node);
    listener_.leave_out(is_folder ? path + "/" : path, "ignored");
    return false;
  }
  if (is_known) return true;
  node.is_stale = true;
  has_too_many_paths_ = has_too_many_paths_ || ++paths_ > kMostPaths;
  return !has_too_many_paths_;
}

void Scan::read_files() {
  for (const auto& [path, node] : std::exchange(unread_, {})) {
    listener_.go_on();
    const bool may_fit = refused_files_ < kMostRefusedFiles;
    Cursor::Found found = cursor_.read(path, may_fit ? setup_.max_file : 0);
    const bool is_large = found.version.size > setup_.max_file;
    if (found.version.is_folder()) {
      node->is_stale = true;  // It has just become one.
      continue;
    }
    const bool is_from_elsewhere =
        !setup_.is_first && found.version != node->version && is_moved_in(path, found.stamp);
    if (found.version.is_file() && !found.version.is_kept() && (may_fit || is_large)) {
      listener_.leave_out(path, is_large ? "large" : "unreadable");
    } else if ((found.version.is_file() || found.version.is_link()) &&
               (!found.version.is_kept() || !listener_.keep(found.version, found.bytes))) {
      ++refused_files_;
      found = {.stamp = {.inode = found.stamp.inode}, .version = Version::unkept(found.stamp)};
      node->is_stale = true;
    }
    set_version(path, *node, std::move(found.version), found.stamp, is_from_elsewhere);
  }
}

// Returns true for an old file that is new to the tree, and has no other name.
bool Scan::is_moved_in(const std::string& path, const FileStamp& stamp) {
  const auto place = S_ISREG(stamp.mode) ? cursor_.locate(path) : std::nullopt;
  if (!place) return false;
  const FileOrigin origin = FileOrigin::at(place->folder, place->name);
  has_met_hard_link_ = has_met_hard_link_ || origin.names > 1;
  return origin.names == 1 && origin.made && *origin.made + kBirthTimeTick < setup_.last_began &&
         !loose_inodes_.contains(stamp.inode);
}

void Scan::set_version(const std::string& path, Node& node, Version version, const FileStamp& stamp,
                       bool is_from_elsewhere) {
  if (!setup_.is_first) loose_inodes_.insert(node.stamp.inode);
  if (!version.is_folder()) remove_children(path, node);
  const Version before = std::exchange(node.version, std::move(version));
  // An unsettled stamp matches no file, but still tells a folder from one that takes its place.
  node.stamp = stamp.had_settled_by(began_) ? stamp : FileStamp{.inode = stamp.inode};
  if (before != node.version || (node.version.exists() && !node.version.is_folder()))
    listener_.update({path, before, node.version, is_from_elsewhere}, node.stamp);
}

void Scan::remove_children(const std::string& path, Node& node) {
  for (Node& child : std::exchange(node.children, {}))
    set_version(path_in(path, child.name), child, {}, {});
}

void Scan::forget(const std::string& path, const Node& node) {
  if (node.version.exists()) listener_.forget(path);
  for (const Node& child : node.children) forget(path_in(path, child.name), child);
}

}  // namespace box::history
