#include "launcher/mounts/workspace_search.hpp"

#include <fmt/format.h>

#include <chrono>
#include <deque>
#include <memory>
#include <set>
#include <utility>

#include "base/os/paths.hpp"
#include "base/text/case_fold.hpp"
#include "launcher/mounts/git_paths.hpp"
#include "launcher/mounts/host_paths.hpp"

namespace box::launcher {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFolders = 50'000;
// Each path that exists costs a few mounts, and each mount slows the engine's start.
constexpr size_t kMaxExisting = 100;
constexpr size_t kMaxPaths = 2000;
constexpr std::chrono::seconds kTimeLimit{10};

// Installed packages are many, nobody opens a client among them, and a box must be able to remove
// them.
bool holds_packages(const Path& folder) {
  return has({"node_modules", "site-packages", "_deps", ".build", ".terraform", ".tox", ".venv"},
             folder.filename().native());
}

class Search {
 public:
  Search(Path top, const WorkspaceSearch& wanted) : top_(std::move(top)), wanted_(wanted) {}

  FoundPaths run() {
    // The caller guards these, and what lies in them needs nothing more.
    for (const std::string& name : wanted_.names) covered_.insert(top_ / name);
    if (wanted_.git) covered_.insert(top_ / ".git");
    add_repository(top_);
    ask_git();
    walk();
    ask_git();
    return std::move(found_);
  }

 private:
  void walk() {
    std::deque<Path> folders{top_};
    for (size_t count = 0; !folders.empty(); ++count, folders.pop_front()) {
      if (count == kMaxFolders || now() > deadline_) {
        give_up(folders.front(),
                fmt::format("{} folders or {} s", kMaxFolders, kTimeLimit.count()));
        return;
      }
      if (!is_covered(folders.front())) visit(folders.front(), folders);
    }
  }

  void visit(const Path& folder, std::deque<Path>& queue) {
    std::set<std::string, std::less<>> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      std::error_code ignored;
      // This only picks candidates. The file system then says whether .GIT is the same as .git.
      const std::string name = fold_file_name(entry->path().filename().native());
      if (entry->path().filename() != ".git" && !entry->is_symlink(ignored) &&
          entry->is_directory(ignored) && !holds_packages(entry->path()) &&
          queue.size() <= kMaxFolders)
        queue.push_back(entry->path());
      names.insert(name);
    }
    if (error == std::errc::permission_denied) refuse_closed_folder(folder);
    const auto holds = [&](std::string_view path) {
      // A path that can't be examined counts, so that the launch refuses its closed folder.
      return names.contains(fold_file_name(cut(path, '/').first)) &&
             link_status_of(folder / path).type() != fs::file_type::not_found;
    };
    if (holds(".git")) add_repository(folder);
    if (wanted_.git && holds("HEAD") && holds("objects") && holds("refs")) add(folder);
    for (const std::string& name : wanted_.names) {
      if (holds(name) && fs::exists(link_status_of(folder / name))) add(folder / name);
    }
  }

  // People start a client at the top of a repository, so missing names count there too.
  void add_repository(const Path& folder) {
    if (found_.paths.size() == kMaxPaths || !known_repositories_.insert(folder).second) return;
    if (wanted_.git) add(folder / ".git");
    for (const std::string& name : wanted_.names) add(folder / name);
    if (wanted_.git) unasked_.push_back(folder);
  }

  void ask_git() {
    for (; !unasked_.empty(); unasked_.pop_front()) {
      const Path folder = unasked_.front();
      const auto obeyed = paths_git_obeys(folder, deadline_);
      if (!obeyed) {
        give_up(folder, fmt::format("{} s for git's answers", kTimeLimit.count()));
        continue;
      }
      for (const Path& path : *obeyed) {
        add(path);
        const Path parent = resolve_on_host(path.parent_path()).end;
        if (path.filename() == ".git" && is_within(parent, top_) &&
            fs::exists(link_status_of(path)))
          add_repository(parent);
      }
    }
  }

  void add(const Path& path) {
    ResolvedPath resolved = resolve_on_host(path);
    resolved.links.push_back(resolved.end);
    for (const Path& step : resolved.links) {
      if (!is_within(step, top_) || step == top_ || is_covered(step)) continue;
      const bool exists = fs::exists(link_status_of(step));
      if (!is_mountable(step)) {
        warn("names", fmt::format("warning: {} is not protected, as the engine can't mount a name "
                                  "that is not one line of UTF-8; rename it",
                                  step.string()));
      } else if (found_.paths.size() == kMaxPaths || (exists && existing_ == kMaxExisting)) {
        give_up(step, fmt::format("{} paths, of which {} may exist", kMaxPaths, kMaxExisting));
      } else {
        existing_ += exists ? 1 : 0;
        covered_.insert(step);
        found_.paths.push_back(step);
      }
    }
  }

  bool is_covered(Path path) const {
    for (; path != top_; path = path.parent_path()) {
      if (covered_.contains(path)) return true;
    }
    return false;
  }

  void give_up(const Path& first_left_out, const std::string& limit) {
    warn(limit,
         fmt::format("warning: the search for nested repositories and clients' settings "
                     "reached its limit of {}, so {} and others may not be protected; choose "
                     "a smaller workspace",
                     limit, first_left_out.string()));
  }

  void warn(const std::string& kind, const std::string& text) {
    if (warned_.insert(kind).second) found_.warnings.push_back(text);
  }

  Path top_;
  const WorkspaceSearch& wanted_;
  Instant deadline_ = now() + kTimeLimit;
  FoundPaths found_;
  size_t existing_ = 0;
  std::set<Path> covered_;
  std::set<Path> known_repositories_;
  std::deque<Path> unasked_;
  std::set<std::string> warned_;
};

}  // namespace

FoundPaths search_workspace(const Path& folder, const WorkspaceSearch& search) {
  return Search(folder, search).run();
}

void add_found_paths(Spec& spec, Strings& warnings) {
  const WorkspaceSearch search = std::exchange(spec.search, {});
  if (search.empty()) return;
  const FoundPaths found = search_workspace(spec.workspace()->source, search);
  for (const Path& path : found.paths) spec.guarded.push_back({path});
  append(warnings, found.warnings);
}

std::shared_ptr<PatternSearch> add_matching_paths(Spec& spec) {
  if (spec.patterns.empty()) return nullptr;
  auto search = std::make_shared<PatternSearch>(spec.patterns);
  for (const GuardedPath& match : search->update()) spec.guarded.push_back(match);
  return search;
}

BackgroundSearch::BackgroundSearch(Loop& loop, Spec spec,
                                   std::function<void(const Result&)> on_done) {
  const auto owned = std::make_shared<Result>(Result{std::move(spec)});
  const Callback tell = [owned, done = std::move(on_done)] { done(*owned); };
  if (owned->spec.search.empty() && owned->spec.patterns.empty()) {
    loop.post(lifetime_, tell);
    return;
  }
  const auto search = [wanted = std::weak_ptr(owned)] {
    // The callback owns the result, and is dropped if the launch is called off.
    const auto result = wanted.lock();
    if (!result) return;
    try {
      add_found_paths(result->spec, result->warnings);
      result->patterns = add_matching_paths(result->spec);
    } catch (const std::exception& error) {
      result->failure = error.what();
    }
  };
  job_.emplace(loop, search, tell);
}

}  // namespace box::launcher
