#include "launcher/mounts/pattern_search.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <utility>

#include "base/error.hpp"
#include "launcher/mounts/host_paths.hpp"

namespace box::launcher {
namespace {

constexpr size_t kMostSearchedFolders = 100'000;
// Each match costs a few mounts, and each mount slows the engine's start.
constexpr size_t kMostMatches = 200;

// Installed packages have thousands of folders, and need the sample keys and certificates in them.
bool is_searched_only_by_name(const std::string& name) {
  return name == "node_modules" || name == "site-packages" || name == ".git";
}

Path on_host(const Path& top, const std::string& folder) {
  return folder.empty() ? top : top / folder;
}

}  // namespace

PatternSearch::PatternSearch(const std::vector<GuardedPattern>& patterns) {
  for (const auto& [folder, pattern, hidden] : patterns)
    areas_[folder].wanted.push_back({policy::PathPattern(pattern), hidden});
}

std::vector<GuardedPath> PatternSearch::update(const OnFolder& before_listing) {
  for (auto& [top, area] : areas_) {
    std::deque<std::string> queue;
    for (const auto& [folder, stamp] : area.folders) queue.push_back(folder);
    for (; !queue.empty(); queue.pop_front()) {
      const std::string& folder = queue.front();
      const Timestamp time = wall_time();
      const auto stamp = FileStamp::at(AT_FDCWD, on_host(top, folder));
      if (!stamp && errno == EACCES) refuse_closed_folder(on_host(top, folder));
      if (!stamp || !S_ISDIR(stamp->mode)) {
        if (!folder.empty()) area.folders.erase(folder);
      } else if (*stamp != area.folders[folder]) {
        area.folders[folder] = stamp->had_settled_by(time) ? *stamp : FileStamp();
        before_listing(on_host(top, folder));
        list(top, area, folder, queue);
      }
      if (area.folders.size() <= kMostSearchedFolders) continue;
      throw Failure(
          fmt::format("{} has more than the limit of {} folders to search for '{}'; choose a "
                      "smaller folder, or "
                      "a pattern that names the folders to search",
                      top.string(), kMostSearchedFolders, area.wanted[0].pattern.str()));
    }
  }
  return std::exchange(news_, {});
}

void PatternSearch::list(const Path& top, Area& area, const std::string& folder,
                         std::deque<std::string>& queue) {
  namespace fs = std::filesystem;
  std::error_code error;
  for (fs::directory_iterator entry(on_host(top, folder), error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    const std::string path = folder.empty() ? name : folder + "/" + name;
    std::error_code ignored;
    const bool is_folder = !entry->is_symlink(ignored) && entry->is_directory(ignored);
    bool is_searched = false;
    bool is_hidden = false;
    for (const auto& [pattern, hidden] : area.wanted) {
      if (pattern.matches(path)) {
        add_match(entry->path(), hidden);
        is_hidden = is_hidden || hidden;
      } else if (is_folder && (!is_searched_only_by_name(name) || pattern.mentions(name))) {
        is_searched = is_searched || pattern.may_match_below(path);
      }
    }
    if (is_searched && !is_hidden && area.folders.try_emplace(path).second) queue.push_back(path);
  }
  if (error == std::errc::permission_denied) return refuse_closed_folder(on_host(top, folder));
  if (error && error != std::errc::no_such_file_or_directory)
    throw Failure(
        fmt::format("can't search {}: {}", on_host(top, folder).string(), error.message()));
}

void PatternSearch::add_match(const Path& path, bool hidden) {
  for (Path outer = path; outer.has_relative_path(); outer = outer.parent_path()) {
    const auto known = matches_.find(outer);
    if (known != matches_.end() && (known->second || !hidden)) return;
  }
  if (matches_.size() == kMostMatches) {
    throw Failure(fmt::format(
        "more than the limit of {} paths match the patterns to hide or protect, such as {}; name "
        "their folders instead",
        kMostMatches, path.string()));
  }
  matches_[path] = hidden;
  news_.push_back({.path = path, .hidden = hidden, .named = true});
}

void PatternSearch::for_each_folder(const OnFolder& visit) const {
  for (const auto& [top, area] : areas_) {
    for (const auto& [folder, stamp] : area.folders) visit(on_host(top, folder));
  }
}

}  // namespace box::launcher
