#include "launcher/mounts/workspace_watch.hpp"

#include <sys/stat.h>

#include <map>
#include <utility>

#include "base/os/linux.hpp"
#include "launcher/mounts/host_paths.hpp"

namespace box::launcher {
namespace {

bool is_same_file(const Fd& held, const Fd& found) {
  struct stat before {};
  struct stat after {};
  return ::fstat(held.get(), &before) == 0 && ::fstat(found.get(), &after) == 0 &&
         before.st_dev == after.st_dev && before.st_ino == after.st_ino;
}

}  // namespace

WorkspaceWatch::WorkspaceWatch(Loop& loop, const Spec& spec, Callback on_activity) {
  if (spec.workspace() == nullptr || spec.guarded.empty()) return;
  const Path& workspace = spec.workspace()->source;
  std::map<Path, Watched> unique;
  for (const GuardedPath& guarded : spec.guarded) {
    ResolvedPath resolved = resolve_on_host(guarded.path);
    resolved.links.push_back(resolved.end);
    for (const Path& path : resolved.links) {
      if (!is_within(path, workspace)) continue;
      Watched& watched = unique[path];
      watched = {path, watched.hidden || guarded.hidden, path != resolved.end};
      for (Path folder = path; folder != workspace;) folders_.insert(folder = folder.parent_path());
    }
  }
  events_ = folder_events();
  watch_folders();
  for (auto& [path, watched] : unique) {
    watched.held = hold_inode(path);
    watched_.push_back(std::move(watched));
  }
  if (!events_) return;
  watch_.emplace(loop, events_.get(), std::move(on_activity));
  watch_->wait(FdWatch::For::reading);
}

void WorkspaceWatch::watch_folders() {
  for (const Path& folder : folders_) {
    if (!watch_folder(events_.get(), folder)) watches_all_ = false;
  }
}

std::vector<WorkspaceWatch::Change> WorkspaceWatch::changes() {
  std::vector<Change> changes;
  if (watched_.empty() || (!take_folder_events(events_.get()) && watches_all_)) return changes;
  watch_folders();  // Some may be new.
  for (Watched& watched : watched_) {
    if (watched.reported) continue;
    const Fd found = hold_inode(watched.path);
    if (!found) watched.held.close();
    if (!found || is_same_file(watched.held, found)) continue;
    changes.push_back(
        {watched.path, !watched.held, watched.is_link || (!watched.held && !watched.hidden)});
    watched.reported = true;
  }
  return changes;
}

}  // namespace box::launcher
