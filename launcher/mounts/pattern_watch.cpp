#include "launcher/mounts/pattern_watch.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/os/system.hpp"

namespace box::launcher {
namespace {

constexpr Milliseconds kPauseAfterEvent{250};
constexpr Milliseconds kPauseWithoutEvents{2000};

}  // namespace

PatternWatch::PatternWatch(Loop& loop, std::shared_ptr<PatternSearch> search, Callback on_activity)
    : search_(std::move(search)),
      events_(folder_events()),
      pause_(loop, [this, tell = std::move(on_activity)] {
        if (watch_) watch_->wait(FdWatch::For::reading);
        if (!watches_all_) pause_.start(kPauseWithoutEvents);
        tell();
      }) {
  search_->for_each_folder([this](const Path& folder) { add_folder(folder); });
  if (!events_) return;
  watch_.emplace(loop, events_.get(), [this] {
    watch_->wait(FdWatch::For::nothing);
    pause_.start(kPauseAfterEvent);
  });
  watch_->wait(FdWatch::For::reading);
}

void PatternWatch::add_folder(const Path& folder) {
  if (!watches_all_ || watch_folder(events_.get(), folder)) return;
  watches_all_ = false;
  pause_.start(kPauseWithoutEvents);
}

std::vector<WorkspaceWatch::Change> PatternWatch::changes() {
  constexpr int kMostReads = 64;
  for (int reads = 0; reads < kMostReads && take_folder_events(events_.get()); ++reads)
    is_due_ = true;
  if (!search_ || (!std::exchange(is_due_, false) && watches_all_)) return {};
  std::vector<WorkspaceWatch::Change> changes;
  Path listed;
  try {
    for (const GuardedPath& match :
         search_->update([&](const Path& folder) { add_folder(listed = folder); }))
      changes.push_back({.path = match.path, .appeared = true, .suspect = !match.hidden});
  } catch (const Failure&) {
    changes.push_back({.path = listed, .appeared = true});
  }
  if (!changes.empty()) search_.reset();
  return changes;
}

}  // namespace box::launcher
