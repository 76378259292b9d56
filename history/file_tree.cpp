#include "history/file_tree.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <span>
#include <thread>

#include "history/cursor.hpp"

namespace box::history {
namespace {

constexpr size_t kNodesInBatch = 256;
constexpr size_t kNodesForThread = 1000;
constexpr size_t kMostThreads = 8;
// All of a user's programs share one allowance of watches.
constexpr size_t kMostWatchedFolders = 30'000;

// Holds some entries of one folder, for one thread to look at.
struct Batch {
  std::string folder;
  std::span<Node> nodes;
};

// Returns the number of nodes in the new batches.
size_t add_batches(const std::string& path, Node& folder, std::vector<Batch>& batches) {
  const std::span<Node> all(folder.children);
  for (size_t at = 0; at < all.size(); at += kNodesInBatch)
    batches.push_back({path, all.subspan(at, std::min(kNodesInBatch, all.size() - at))});
  size_t count = all.size();
  for (Node& child : all) {
    if (!child.children.empty()) count += add_batches(path_in(path, child.name), child, batches);
  }
  return count;
}

}  // namespace

Node* Node::child(std::string_view wanted) {
  const auto found = std::ranges::lower_bound(children, wanted, {}, &Node::name);
  return found != children.end() && found->name == wanted ? &*found : nullptr;
}

Node* FileTree::find(const std::string& path) {
  Node* node = &root_;
  if (path == ".") return node;
  for (const std::string& name : split(path, '/')) {
    if (node != nullptr) node = node->child(name);
  }
  return node;
}

bool FileTree::add(const std::string& path, const Version& version, const FileStamp& stamp) {
  Node* folder = find(folder_of(path));
  if (path == ".") {
    root_.version = version;
  } else if (folder != nullptr) {
    // A folder is listed again, since another run may have left out other paths.
    folder->children.push_back(
        {path.substr(path.rfind('/') + 1), version, version.is_folder() ? FileStamp() : stamp});
  }
  return folder != nullptr;
}

void FileTree::watch(const std::string& path, int folder) {
  if (!watch_) return;
  const auto number =
      watched_folders_.size() < kMostWatchedFolders ? watch_->add(folder) : std::nullopt;
  if (number) {
    watched_folders_[*number] = path;
  } else {
    watch_.reset();
    watched_folders_.clear();
  }
}

bool FileTree::mark_reported_paths() {
  root_.is_stale = true;
  const auto edits = watch_ ? watch_->take() : std::nullopt;
  if (!edits) return false;
  for (const auto& [number, name] : *edits) {
    const auto watched = watched_folders_.find(number);
    if (watched == watched_folders_.end()) continue;
    if (Node* folder = find(watched->second)) {
      Node* edited = folder->child(name);
      (edited != nullptr && edited->version.exists() ? edited : folder)->is_stale = true;
    }
    if (name.empty()) watched_folders_.erase(watched);
  }
  return true;
}

void FileTree::mark_differing_paths() {
  std::vector<Batch> batches;
  const size_t nodes = add_batches(".", root_, batches);
  std::atomic<size_t> next = 0;
  const auto look = [&] {
    Cursor cursor(workspace_, Cursor::Purpose::peek);
    for (size_t at = 0; (at = next++) < batches.size();) {
      const int folder = cursor.enter(batches[at].folder);
      for (Node& node : batches[at].nodes)
        node.is_stale = node.is_stale || FileStamp::at(folder, node.name) != node.stamp;
    }
  };
  const size_t threads = std::min<size_t>(
      {std::thread::hardware_concurrency(), kMostThreads, nodes / kNodesForThread});
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads) helpers.push_back(std::async(std::launch::async, look));
  look();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace box::history
