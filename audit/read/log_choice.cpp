#include "audit/read/log_choice.hpp"

#include <fmt/format.h>

#include <set>

#include "audit/read/overview.hpp"
#include "base/error.hpp"
#include "base/os/paths.hpp"

namespace box::audit {
namespace {

// Returns nothing if the log has no readable start.
std::optional<bool> ran_in(const Store& store, const std::string& id, const Path& folder) {
  if (folder.empty()) return true;
  const auto run = Overview::of(store, id, Overview::Depth::start);
  if (!run) return std::nullopt;
  const auto is_inside = [&](const std::string& path) {
    return !path.empty() && is_within(path, folder);
  };
  return is_inside(run->workspace()) || is_inside(json::View(run->start)["project"].text());
}

// Returns the ids that a name, an id or a prefix stands for, the newest first.
Strings ids_for(LogChoice& choice, const std::string& typed) {
  const Store& store = choice.store;
  const LogChoice::Wanted& wanted = choice.wanted;
  const std::string id = store.resolve(typed);
  const bool is_name = typed == name_in_id(id);
  if (is_name) choice.names.push_back(typed);
  Strings ids = is_name || wanted.all_runs ? store.runs_named(name_in_id(id)) : Strings{id};
  std::erase_if(
      ids, [&](const std::string& each) { return ran_in(store, each, wanted.folder) != true; });
  if (ids.empty()) {
    throw UsageError(fmt::format("'{}' did not run in {}; 'mcp-box ps -a' shows where it did",
                                 typed, wanted.folder.string()));
  }
  if (!wanted.all_runs) ids.resize(1);
  return ids;
}

}  // namespace

LogChoice LogChoice::of(const Store& store, const Wanted& wanted) {
  LogChoice choice{store, wanted};
  std::set<std::string> seen;
  const auto add = [&](const std::string& path) {
    if (seen.insert(path).second) choice.paths.push_back(path);
  };
  for (const std::string& typed : wanted.typed) {
    if (contains(typed, "/") || typed.ends_with(".jsonl")) {
      const Path file = user_path(typed, "logs");
      if (!std::filesystem::is_regular_file(file))
        throw UsageError(typed +
                         " is not a file; name a log or a sandbox's id, or a folder with -w");
      add(tidy(file));
    } else {
      for (const std::string& id : ids_for(choice, typed)) add(store.path_of(id));
    }
  }
  for (const std::string& id : wanted.typed.empty() ? store.ids() : Strings()) {
    if (ran_in(store, id, wanted.folder) == true) choice.paths.push_back(store.path_of(id));
  }
  return choice;
}

std::optional<bool> LogChoice::takes_in(const std::string& id) const {
  if (!wanted.typed.empty() && !has(names, name_in_id(id))) return false;
  return ran_in(store, id, wanted.folder);
}

}  // namespace box::audit
