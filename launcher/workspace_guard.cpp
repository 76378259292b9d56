#include "launcher/workspace_guard.hpp"

#include <sys/stat.h>

#include "base/linux.hpp"
#include "launcher/guarded_mounts.hpp"

namespace box::launcher {
namespace {

bool is_same_file(const Fd& held, const Fd& found) {
  struct stat before {};
  struct stat after {};
  return ::fstat(held.get(), &before) == 0 && ::fstat(found.get(), &after) == 0 &&
         before.st_dev == after.st_dev && before.st_ino == after.st_ino;
}

}  // namespace

WorkspaceGuard::WorkspaceGuard(Loop& loop, const Spec& spec, Callback on_stir) {
  if (spec.workspace() == nullptr || spec.guarded.empty()) return;
  workspace_ = spec.workspace()->source;
  for (const GuardedPath& guarded : spec.guarded) {
    Route route = route_of(guarded.path);
    route.links.push_back(route.end);
    for (const Path& path : route.links) {
      if (is_within(path, workspace_))
        watched_.push_back({.path = path, .hidden = guarded.hidden, .is_link = path != route.end});
    }
  }
  events_ = folder_events();
  watch_folders();
  for (Watched& watched : watched_) {
    watched.held = hold_inode(watched.path);
    watched.existed = static_cast<bool>(watched.held);
  }
  if (!events_) return;
  watch_.emplace(loop, events_.get(), std::move(on_stir));
  watch_->wait(FdWatch::For::reading);
}

void WorkspaceGuard::watch_folders() {
  for (const Watched& watched : watched_) {
    for (Path folder = watched.path.parent_path();
         is_within(folder, workspace_) && folder.has_relative_path();
         folder = folder.parent_path()) {
      if (!watch_folder(events_.get(), folder)) sure_ = false;
    }
  }
}

std::vector<WorkspaceGuard::Change> WorkspaceGuard::changes() {
  std::vector<Change> changes;
  if (watched_.empty() || (!take_folder_events(events_.get()) && sure_)) return changes;
  watch_folders();  // Some may be new.
  for (Watched& watched : watched_) {
    Fd found = hold_inode(watched.path);
    if (!found) watched.held.close();
    if (!found || is_same_file(watched.held, found)) continue;
    changes.push_back({watched.path, !watched.held, watched.existed || watched.hidden,
                       watched.is_link || (!watched.held && !watched.hidden)});
    watched.held = std::move(found);
  }
  return changes;
}

}  // namespace box::launcher
