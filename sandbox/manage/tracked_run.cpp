#include "sandbox/manage/tracked_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "audit/events.hpp"
#include "audit/read/log_file.hpp"
#include "audit/store.hpp"
#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/units.hpp"
#include "config/settings.hpp"
#include "history/recorder.hpp"
#include "launcher/mounts/host_paths.hpp"
#include "sandbox/runtime/tracker.hpp"

namespace box::sandbox {
namespace {

using Choice = TrackedRun::Choice;

constexpr size_t kNamedPaths = 8;

struct Candidate {
  Path file;
  Path workspace;
  history::Run run;
};
using Candidates = std::vector<Candidate>;

// Returns the runs of every workspace, the newest first.
Candidates all_tracked_runs(Strings& problems) {
  Candidates all;
  for (const Path& file : history::Store::all_files()) {
    try {
      history::Store store(file);
      const Path workspace = store.workspace();
      for (const history::Run& run : store.runs()) all.push_back({file, workspace, run});
    } catch (const Failure& failure) {
      problems.push_back(std::string("warning: ") + failure.what());
    }
  }
  std::ranges::stable_sort(all, std::greater(),
                           [](const Candidate& each) { return each.run.time; });
  return all;
}

Candidates those_of(Candidates all, const std::function<bool(const Candidate&)>& is_chosen) {
  std::erase_if(all, std::not_fn(is_chosen));
  return all;
}

Candidate newest_with_changes(const Candidates& runs, const Choice& choice) {
  std::error_code no_working_folder;
  const Path here = std::filesystem::current_path(no_working_folder);
  const auto has_changes = [](const Candidate& each) {
    return each.run.has_changes || (each.run.is_open && !each.run.open_calls.empty());
  };
  Candidates near =
      those_of(runs, [&](const Candidate& each) { return is_within(here, each.workspace); });
  const bool is_guess = near.empty();
  if (is_guess) near = runs;
  const Candidates changed = those_of(near, has_changes);
  if (changed.empty()) return near[0];
  const auto is_elsewhere = [&](const Candidate& each) {
    return each.workspace != changed[0].workspace;
  };
  if (is_guess && choice.will_write && std::ranges::any_of(changed, is_elsewhere)) {
    throw UsageError(
        fmt::format("several workspaces have changes, and you are in none of them; give an id, "
                    "such as {} for {}",
                    changed[0].run.id, changed[0].workspace.string()));
  }
  return changed[0];
}

Candidate choose_run(Candidates all, const Choice& choice, const Strings& problems) {
  const std::string& typed = choice.typed;
  if (!choice.workspace.empty())
    all = those_of(all, [&](const Candidate& each) { return each.workspace == choice.workspace; });
  const auto exact =
      std::ranges::find(all, typed, [](const Candidate& each) { return each.run.id; });
  if (exact != all.end()) return *exact;
  const Candidates named = those_of(all, [&](const Candidate& each) {
    return typed.empty() ? !each.run.is_undo : audit::name_in_id(each.run.id) == typed;
  });
  if (!named.empty()) return newest_with_changes(named, choice);
  const Candidates begun = those_of(
      all, [&](const Candidate& each) { return !typed.empty() && each.run.id.starts_with(typed); });
  if (begun.size() == 1) return begun[0];
  if (!begun.empty())
    throw UsageError(fmt::format("'{}' fits {} runs; type more of the id", typed, begun.size()));
  if (!problems.empty()) throw Failure(std::string(cut(problems[0], ' ').second));
  const std::string where = choice.workspace.empty() ? "" : " of " + choice.workspace.string();
  if (typed.empty())
    throw UsageError(fmt::format("there is no history{} yet; run a server with --track", where));
  throw UsageError(
      fmt::format("{} is not in the history{}: it ran without --track, changed nothing, or has "
                  "been trimmed away",
                  audit::Store(state_folder()).resolve(typed), where));
}

void check_is_call(const std::string& id, uint64_t seq) {
  audit::LogFile log(audit::Store(state_folder()).path_of(id));
  while (log.advance()) {
    if (log.line_number() == seq + 1 && log.event() == audit::event::kCall) return;
  }
  throw UsageError(fmt::format(
      "--call: {0} has no call {1}; 'mcp-box logs {0}' shows the number beside each file", id,
      seq));
}

void choose_steps(TrackedRun& found, const Choice& choice) {
  std::set<std::string> paths_between;
  bool is_shared = false;
  for (history::Step& step : found.store->steps(found.run.id)) {
    if (choice.call && std::ranges::count(step.calls, *choice.call) == 0) continue;
    if (step.calls.empty() && !choice.takes_between) {
      for (const history::Change& change : history::worth_listing(step.changes))
        paths_between.insert(change.path);
      continue;
    }
    is_shared = is_shared || (choice.call && step.calls.size() > 1);
    if (step.is_late) {
      found.notes.emplace_back(
          "warning: mcp-box was killed, so these changes may include edits that were made after "
          "that");
    }
    found.steps.push_back(std::move(step));
  }
  if (choice.call && found.steps.empty()) check_is_call(found.run.id, *choice.call);
  if (is_shared)
    found.notes.emplace_back("other calls were open too, and may have made some of these changes");
  if (!paths_between.empty()) {
    found.notes.push_back(fmt::format(
        "{} path(s) changed while no call was writing, by you or by the server in the background; "
        "--between takes those in",
        paths_between.size()));
  }
}

}  // namespace

TrackedRun TrackedRun::find(const Choice& choice) {
  TrackedRun found;
  const history::IsLive is_live = liveness_by_logs();
  // A killed run may turn out to have changed nothing, and another is then meant.
  for (bool is_settled = false; !is_settled;) {
    found.notes.clear();
    const Candidates all = all_tracked_runs(found.notes);
    const Candidate chosen = choose_run(all, choice, found.notes);
    found.store = std::make_unique<history::Store>(chosen.file);
    found.run = chosen.run;
    is_settled = !chosen.run.is_open || chosen.run.is_undo || is_live(chosen.run.id);
    try {
      if (!is_settled)
        history::finish_killed_runs(*found.store, config::Settings::load().history, is_live);
    } catch (const Failure& failure) {
      found.notes.push_back(std::string("warning: the killed run's last changes are missing, as ") +
                            failure.what());
      is_settled = true;
    }
  }
  if (found.run.is_open && !found.run.open_calls.empty() && is_live(found.run.id))
    found.notes.emplace_back("a call is still open, and its changes are not among these");
  choose_steps(found, choice);
  return found;
}

Strings TrackedRun::describe_left_out() const {
  const std::vector<std::pair<std::string, std::string>> kinds{
      {"ignored", "paths that .gitignore names"},
      {"large", "the bytes of files over " + format_size(run.max_file)},
      {"unreadable", "what you can't read"},
      {"deep", fmt::format("what lies over {} folders deep", history::kDeepestFolder)}};
  const std::vector<history::LeftOut> all = store->left_out(run.id);
  const Path workspace = store->workspace();
  Strings sentences;
  const auto add = [&](const std::string& opening,
                       const std::function<bool(const history::LeftOut&)>& is_meant) {
    Strings paths;
    for (const history::LeftOut& each : all) {
      if (is_meant(each)) paths.push_back(each.path);
    }
    const bool has_more = paths.size() > kNamedPaths;
    if (has_more) paths.resize(kNamedPaths);
    if (!paths.empty())
      sentences.push_back(opening + ": " + join(paths, ", ") + (has_more ? ", and others" : ""));
  };
  for (const auto& kind : kinds)
    add("the history leaves out " + kind.second,
        [&](const auto& each) { return each.reason == kind.first; });
  add("warning: these were not tracked, and are no longer there",
      [&](const history::LeftOut& each) {
        return !exists(launcher::link_status_of(workspace / each.path));
      });
  return sentences;
}

}  // namespace box::sandbox
