#include "launcher/mounts/workspace_watch.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <map>
#include <utility>

#include "base/os/system.hpp"
#include "launcher/mounts/host_paths.hpp"

namespace box::launcher {
namespace {

constexpr Milliseconds kRecheckPause{250};

// Returns a text that changes when the path is replaced, or "" if nothing is there. It has a link's
// target too, since not every system can keep a link's inode from being reused.
std::string identity_of(const Path& path, const Fd& held = Fd()) {
  struct stat status {};
  if ((held ? ::fstat(held.get(), &status) : ::lstat(path.c_str(), &status)) != 0) return "";
  std::error_code ignored;
  const Path target = S_ISLNK(status.st_mode) ? read_symlink(path, ignored) : Path();
  return fmt::format("{} {} {}", status.st_dev, status.st_ino, target.native());
}

}  // namespace

WorkspaceWatch::WorkspaceWatch(Loop& loop, const Spec& spec, Callback on_activity)
    : recheck_(loop, [this, on_activity] {
        recheck_.start(kRecheckPause);
        on_activity();
      }) {
  if (spec.guarded.empty()) return;
  std::map<Path, Watched> unique;
  for (const GuardedPath& guarded : spec.guarded) {
    ResolvedPath resolved = resolve_on_host(guarded.path);
    resolved.links.push_back(resolved.end);
    for (const Path& path : resolved.links) {
      const Path* top = spec.guarded_folder_of(path);
      if (top == nullptr) continue;
      Watched& watched = unique[path];
      watched = {path, watched.hidden || guarded.hidden, path != resolved.end};
      for (Path folder = path; folder != *top;) folders_.insert(folder = folder.parent_path());
    }
  }
  events_ = folder_events();
  watch_folders();
  for (auto& [path, watched] : unique) {
    watched.held = hold_inode(path);
    watched.identity = identity_of(path, watched.held);
    watched_.push_back(std::move(watched));
  }
  if (!events_) return;
  watch_.emplace(loop, events_.get(), std::move(on_activity));
  watch_->wait(FdWatch::For::reading);
}

void WorkspaceWatch::watch_folders() {
  for (const Path& folder : folders_) {
    if (!watch_folder(events_.get(), folder) && !recheck_.running()) recheck_.start(kRecheckPause);
  }
}

std::vector<WorkspaceWatch::Change> WorkspaceWatch::changes() {
  std::vector<Change> changes;
  if (watched_.empty() || (!take_folder_events(events_.get()) && !recheck_.running()))
    return changes;
  watch_folders();  // Some may be new.
  for (Watched& watched : watched_) {
    if (watched.reported) continue;
    const std::string found = identity_of(watched.path);
    if (found.empty()) {
      watched.identity.clear();
      watched.held.close();
    }
    if (found == watched.identity) continue;
    const bool appeared = watched.identity.empty();
    changes.push_back({watched.path, appeared, watched.is_link || (appeared && !watched.hidden)});
    watched.reported = true;
  }
  return changes;
}

}  // namespace box::launcher
