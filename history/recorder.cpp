#include "history/recorder.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/units.hpp"

namespace box::history {
namespace {

std::string problem_of(const Scan& scan, const Limits& limits, bool is_first) {
  if (scan.has_too_many_paths()) {
    return fmt::format(
        "the workspace has more than the limit of {} files and folders; list some in .gitignore "
        "before the server's next start",
        kMostPaths);
  }
  if (!scan.lacks_room() && (!is_first || scan.bytes() <= limits.max_size)) return "";
  return fmt::format(
      "the history would be larger than its limit of {}; raise history.max-size in {}, or list "
      "large "
      "folders in .gitignore before the server's next start",
      format_size(limits.max_size), (settings_folder() / "config.yaml").string());
}

// Lets a scan measure a workspace, and keeps nothing.
class NoStore final : public Scan::Listener {
  void update(const Change& /*change*/, const FileStamp& /*stamp*/) override {}
  void forget(const std::string& /*path*/) override {}
  void leave_out(const std::string& /*path*/, std::string_view /*reason*/) override {}
  bool keep(const Version& /*version*/, std::string_view /*bytes*/) override { return false; }
  void take_ignore_file(IgnoreFile& /*file*/, const Version& /*version*/) override {}
  void go_on() override {}
};

}  // namespace

Recorder::Outcome Recorder::take(const Request& request) {
  try {
    if (!store_ || store_->has_moved()) {
      tree_.reset();
      store_.emplace(Store::file_for(setup_.workspace), [this] { return is_called_off.load(); });
      if (!request.is_late) finish_killed_runs(*store_, setup_.limits, setup_.is_live);
    }
    Outcome outcome = scan(request);
    if (!request.is_quick || !has_met_hard_link_) return outcome;
    Request thorough = request;
    thorough.is_quick = false;
    Outcome rest = scan(thorough);
    rest.changes.insert(rest.changes.begin(), outcome.changes.begin(), outcome.changes.end());
    append(rest.trimmed, outcome.trimmed);
    return rest;
  } catch (const std::exception&) {
    tree_.reset();
    store_.reset();
    throw;
  }
}

Recorder::Outcome Recorder::scan(const Request& request) {
  const Timestamp began = wall_time();
  if (request.hidden != hidden_) tree_.reset();
  const bool is_first = !tree_ && !store_->run(setup_.run);
  Snapshot snapshot({*store_, setup_.run, setup_.limits, setup_.is_live, is_called_off},
                    is_first ? std::nullopt : std::optional(request.calls), request.is_late);
  // Another process may have been quicker to finish a killed run.
  if (request.is_late && !snapshot.store().run(setup_.run).value_or(Run()).is_open) return {};
  if (!tree_) {
    load(snapshot, request, is_first);
  } else if (!tree_->mark_reported_paths() || !request.is_quick) {
    tree_->mark_differing_paths();
  }
  Scan scan({setup_.workspace, setup_.limits.max_file, is_first, last_began_}, *tree_, scope_,
            snapshot);
  scan.walk();
  snapshot.expect(scan.unread_bytes());
  if (!is_first || problem_of(scan, setup_.limits, true).empty()) scan.read_files();
  const std::string problem = problem_of(scan, setup_.limits, is_first);
  if (is_first && !problem.empty()) throw Failure(problem);
  // This is written even with no change, so that no call goes out while the store is unusable.
  snapshot.store().set_open(setup_.run, !request.is_last, request.open_calls);
  snapshot.commit();
  if (store_->has_moved()) throw Failure("the history was removed while it was being written");
  last_began_ = began;
  has_met_hard_link_ = scan.has_met_hard_link();
  return {snapshot.changes(), problem, snapshot.trimmed()};
}

void Recorder::load(Snapshot& snapshot, const Request& request, bool is_first) {
  Store& store = snapshot.store();
  if (is_first) {
    store.add_run(setup_.workspace, {.id = setup_.run, .max_file = setup_.limits.max_file});
    store.inherit_files(setup_.run, setup_.is_live);
  }
  hidden_ = request.hidden;
  store.add_to_scope(setup_.run, hidden_);
  scope_ = store.scope_of(setup_.run);
  tree_.emplace(setup_.workspace);
  Strings orphans;
  store.read_files(setup_.run,
                   [&](const std::string& path, const Version& version, const FileStamp& stamp) {
                     if (!tree_->add(path, version, stamp)) orphans.push_back(path);
                   });
  for (const std::string& path : orphans) store.set_file(setup_.run, path, {}, {});
}

void Recorder::note_open(const Calls& calls) {
  try {
    if (store_) store_->set_open(setup_.run, true, calls);
  } catch (const std::exception&) {
    // After a kill, their changes then count as made between calls.
  }
}

void finish_killed_runs(Store& store, const Limits& limits, const IsLive& is_live) {
  for (const Run& run : store.runs()) {
    if (!run.is_open || run.is_undo || is_live(run.id)) continue;
    Recorder({store.workspace(), run.id, {limits.max_size, run.max_file}, is_live})
        .take({.calls = run.open_calls, .is_last = true, .is_late = true});
  }
}

std::string why_untrackable(const Path& workspace, const Limits& limits) {
  FileTree tree(workspace);
  Scope scope;
  NoStore nothing;
  Scan scan({workspace, limits.max_file, true}, tree, scope, nothing);
  scan.walk();
  return problem_of(scan, limits, true);
}

}  // namespace box::history
