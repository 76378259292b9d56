#include "audit/store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "audit/read/log_file.hpp"
#include "base/error.hpp"
#include "base/text/digest.hpp"

namespace box::audit {

Path Store::path_of(std::string_view id) const {
  return folder_ / (std::string(id) + ".jsonl");
}

Strings Store::ids() const {
  std::error_code error;
  Strings found;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    if (entry.path().extension() == ".jsonl") found.push_back(entry.path().stem());
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw Failure(fmt::format("can't read {}: {}", folder_.string(), error.message()));
  }
  std::ranges::sort(found);
  return found;
}

Strings Store::runs_named(std::string_view name) const {
  std::vector<std::pair<std::string, std::string>> runs;  // Each one's first time, and its id.
  for (const std::string& id : ids()) {
    if (name_in_id(id) != name) continue;
    LogFile log(path_of(id));
    log.advance();
    runs.emplace_back(log.time(), id);
  }
  std::sort(runs.rbegin(), runs.rend());
  return strings_of(runs, [](const auto& run) { return run.second; });
}

std::string Store::resolve(std::string_view typed) const {
  Strings begun;
  for (const std::string& id : ids()) {
    if (id == typed) return id;
    if (id.starts_with(typed)) begun.push_back(id);
  }
  if (const Strings named = runs_named(typed); !named.empty()) return named[0];
  if (begun.size() == 1) return begun[0];
  if (begun.empty()) {
    throw UsageError(fmt::format("no sandbox '{}' has a log in {}; 'mcp-box logs' shows them all",
                                 typed, folder_.string()));
  }
  const size_t count = begun.size();
  begun.resize(std::min<size_t>(count, 5));
  throw UsageError(fmt::format("'{}' fits {} sandboxes, such as {}; type more of the id", typed,
                               count, join(begun, ", ")));
}

std::string new_sandbox_id(std::string_view name) {
  return std::string(name) + "-" + random_hex(4);
}

std::string_view name_in_id(std::string_view id) {
  return id.substr(0, id.rfind('-'));
}

}  // namespace box::audit
