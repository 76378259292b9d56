#include "sandbox/runtime/tracker.hpp"

#include <fmt/format.h>

#include <utility>

#include "audit/store.hpp"
#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "launcher/mounts/host_paths.hpp"

namespace box::sandbox {

history::IsLive liveness_by_logs() {
  return std::bind_front(&audit::Store::is_live, audit::Store(state_folder()));
}

Tracker::Tracker(Loop& loop, const launcher::Spec& spec, const history::Limits& limits,
                 audit::Journal& journal, Say say)
    : loop_(loop),
      workspace_(spec.workspace()->source),
      journal_(journal),
      say_(std::move(say)),
      recorder_(std::make_shared<history::Recorder>(
          history::Recorder::Setup{workspace_, spec.id, limits, liveness_by_logs()})) {}

// The loop would otherwise wait for a snapshot that nobody wants.
Tracker::~Tracker() {
  recorder_->is_called_off = true;
}

void Tracker::begin_container(const launcher::Spec& spec) {
  const auto hide = [&](const Path& path) {
    for (const Path& each : {path, launcher::resolve_on_host(path).end}) {
      if (is_within(each, workspace_)) hidden_.paths.insert(each.lexically_relative(workspace_));
    }
  };
  hide(state_folder());
  for (const launcher::GuardedPath& guarded : spec.guarded) {
    if (guarded.hidden) hide(guarded.path);
  }
  for (const auto& [folder, pattern, hidden] : spec.patterns) {
    if (hidden && folder == workspace_) hidden_.patterns.insert(pattern);
  }
  has_container_ = true;
  recorder_->is_called_off = false;
  request_thorough();
}

void Tracker::end_container() {
  if (!std::exchange(has_container_, false)) return;
  closed_.merge(open_);
  open_.clear();
  // A first snapshot can take a while, and no call that may write has gone out without it.
  recorder_->is_called_off = !has_stored_any_;
  if (has_stored_any_) request_thorough();
}

void Tracker::abandon() {
  recorder_->is_called_off = true;
  job_.reset();
  is_abandoned_ = true;
}

void Tracker::when_idle(Callback callback) {
  on_idle_ = std::move(callback);
  post_next();
}

uint64_t Tracker::request() {
  post_next();
  return wanted_ = begun_ + 1;
}

uint64_t Tracker::request_thorough() {
  must_be_thorough_ = true;
  return request();
}

void Tracker::open_call(uint64_t call) {
  if (!has_container_) return;
  open_.insert(call);
  owes_note_ = true;
  post_next();
}

uint64_t Tracker::close_call(uint64_t call) {
  if (open_.erase(call) == 0) return wanted_;
  closed_.insert(call);
  return request_thorough();
}

// All the calls of one turn share a snapshot.
void Tracker::post_next() {
  loop_.post_once(lifetime_, [this] { begin_next(); });
}

void Tracker::begin_next() {
  if (job_ || is_abandoned_) return;
  const history::Calls open(open_.begin(), open_.end());
  const bool owes_note = std::exchange(owes_note_, false);
  if (wanted_ == begun_ && !owes_note) {
    if (const Callback on_idle = std::exchange(on_idle_, nullptr)) on_idle();
    return;
  }
  if (wanted_ == begun_) {
    job_.emplace(
        loop_, [recorder = recorder_, open] { recorder->note_open(open); },
        [this] {
          job_.reset();
          post_next();
        });
    return;
  }
  begun_ = wanted_;
  std::set<uint64_t> calls = std::exchange(closed_, {});
  calls.insert(open.begin(), open.end());
  const history::Recorder::Request request{.calls = {calls.begin(), calls.end()},
                                           .open_calls = open,
                                           .hidden = hidden_,
                                           .is_quick = !std::exchange(must_be_thorough_, false),
                                           .is_last = !has_container_};
  const auto result = std::make_shared<Result>();
  const Callback work = [recorder = recorder_, request, result] {
    try {
      *result = {recorder->take(request), true};
    } catch (const std::exception& error) {
      result->outcome.problem = problem_of(error);
    }
  };
  job_.emplace(loop_, work, [this, ended = request.calls, result] { finish(ended, *result); });
}

void Tracker::finish(const history::Calls& calls, const Result& result) {
  job_.reset();
  finished_ = begun_;
  const auto& [changes, problem, trimmed] = result.outcome;
  if (std::exchange(failure_, problem) != problem && !problem.empty() && !recorder_->is_called_off)
    say_("warning: --track lets no call write, as " + problem);
  if (!trimmed.empty()) {
    say_(
        fmt::format("the history is at its size limit, so it has lost its oldest {} runs, up to {}",
                    trimmed.size(), trimmed.back()));
  }
  has_stored_any_ = has_stored_any_ || result.is_stored;
  // The next snapshot finds the same changes.
  if (!result.is_stored) closed_.insert(calls.begin(), calls.end());
  if (!calls.empty() && !changes.empty()) record(calls, changes);
  on_snapshot_();
  post_next();
}

void Tracker::record(const history::Calls& calls, const history::Changes& changes) {
  audit::ChangedFiles files{calls};
  std::erase(files.calls, kPlainCommand);
  for (const history::Change& change : history::worth_listing(changes)) {
    Strings& list = !change.before.exists() ? files.added
                    : change.after.exists() ? files.changed
                                            : files.deleted;
    list.push_back(change.shown_path());
  }
  journal_.changes(files);
  journal_.flush();
}

}  // namespace box::sandbox
