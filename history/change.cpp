#include "history/change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace box::history {

Version Version::unkept(const FileStamp& stamp) {
  if (!S_ISREG(stamp.mode)) return {stamp.mode, 0, "~"};
  return {stamp.mode, stamp.size, fmt::format("~{} {}", stamp.inode, stamp.modified)};
}

std::map<std::string, Changes> changes_by_path(const std::vector<Step>& steps) {
  std::map<std::string, Changes> by_path;
  for (const Step& step : steps) {
    for (const Change& change : step.changes) by_path[change.path].push_back(change);
  }
  return by_path;
}

Changes net_changes(const std::vector<Step>& steps) {
  Changes net;
  for (const auto& [path, changes] : changes_by_path(steps)) {
    for (const Change& change : changes) {
      if (!net.empty() && net.back().path == path && net.back().after == change.before) {
        net.back().after = change.after;
      } else {
        net.push_back(change);
      }
    }
  }
  std::erase_if(net, [](const Change& change) { return change.before == change.after; });
  return net;
}

Changes worth_listing(Changes changes) {
  std::set<std::string> filled;
  for (const Change& change : changes) filled.insert(folder_of(change.path));
  std::erase_if(changes, [&](const Change& change) {
    return change.kind() != "changed" && filled.contains(change.path) &&
           (change.before.is_folder() || change.after.is_folder());
  });
  std::ranges::stable_sort(changes, {}, &Change::path);
  return changes;
}

std::string folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : std::string(path.substr(0, slash));
}

std::string path_in(std::string_view folder, std::string_view name) {
  return folder == "." ? std::string(name) : fmt::format("{}/{}", folder, name);
}

}  // namespace box::history
