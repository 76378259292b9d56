#include "audit/store.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "audit/log_file.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"

namespace box::audit {

Path Store::path_of(std::string_view id) const {
  return folder_ / (std::string(id) + ".jsonl");
}

Words Store::ids() const {
  std::error_code error;
  Words found;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    if (entry.path().extension() == ".jsonl") found.push_back(entry.path().stem());
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw Failure(fmt::format("can't read {}: {}", folder_.string(), error.message()));
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::string Store::resolve(std::string_view typed) const {
  Words begun;
  std::pair<std::string, std::string> newest;  // Its first time, and its id.
  for (const std::string& id : ids()) {
    if (id == typed) return id;
    if (id.starts_with(typed)) begun.push_back(id);
    if (name_in_id(id) != typed) continue;
    LogFile log(path_of(id));
    log.advance();
    newest = std::max(newest, {log.time(), id});
  }
  if (!newest.second.empty()) return newest.second;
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
