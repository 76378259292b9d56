#include "clients/wrap/entry_paths.hpp"

#include <fmt/format.h>
#include <cctype>

#include "base/error.hpp"
#include "base/os/paths.hpp"

namespace box::clients {
namespace {

// Returns true if a flag's or variable's name ends in one of these words.
bool is_called(const std::string& name, const Strings& endings) {
  return has(endings, lower(name.substr(name.find_last_of("-_") + 1)));
}

// Returns the path with no "." or trailing slash, or nothing if it leads out of where it starts.
std::optional<Path> inner_path(const std::string& relative) {
  const Path inner = Path(tidy("/start/" + relative)).lexically_relative("/start");
  return *inner.begin() == ".." ? std::nullopt : std::optional(inner);
}

}  // namespace

bool is_database(const Path& path) {
  return has({".db", ".sqlite", ".sqlite3", ".duckdb"}, lower(path.extension().native()));
}

bool names_folder(const std::string& name) {
  return is_called(name, {"dir", "directory", "folder", "root", "repository", "repo", "workspace"});
}

EntryPath EntryPath::parent() const {
  EntryPath parent = *this;
  parent.typed = contains(typed, "/") ? typed.substr(0, typed.rfind('/')) : ".";
  parent.real = real.parent_path();
  if (in_project)
    parent.in_project = in_project->has_parent_path() ? in_project->parent_path() : ".";
  return parent;
}

EntryPaths::EntryPaths(const PlainEntry& entry, const ClientVariables& client)
    : client_(client), shell_changes_folder_(entry.changes_folder) {
  if (entry.folder.empty()) return;
  EntryPath folder = locate(entry.folder);
  // `run` starts in the folder, so a relative path must not be followed twice.
  if (!shell_changes_folder_ && folder.in_project && folder.project_variable.empty())
    folder.typed = ".";
  named_folder_ = std::move(folder);
}

bool EntryPaths::is_path(const std::string& name, const std::string& value) const {
  const auto reference = client_.find(value);
  if (reference && reference->begin == 0 && (reference->means_home() || reference->means_project()))
    return true;
  const std::string expanded = client_.expand(client_.with_home(value)).value_or("");
  // A setting such as LOG_TO_FILE may be a switch, and a box has the usual devices itself.
  if (contains(expanded, "://") || has({"", "-", "0", "1", "true", "false", "none", "stdout",
                                        "stderr", "/dev/null", "/dev/stdout", "/dev/stderr"},
                                       lower(expanded)))
    return false;
  if (client_.with_home(value) != value || has({"~", ".", ".."}, cut(expanded, '/').first) ||
      is_database(expanded) || is_called(name, {"dir", "directory", "folder", "file"}))
    return true;
  const Path whole = folder() / expanded;
  if (!whole.is_absolute()) return false;
  if (expanded.starts_with('/') &&
      (is_within(whole, tidy(home_folder())) || is_within(whole, "/tmp")))
    return true;
  // A flag's plain word, as in "--mode test", may be a folder's name by chance.
  const bool may_be = name.empty() || names_folder(name) || is_called(name, {"path"}) ||
                      expanded.find_first_of("/.") != std::string::npos;
  // A path whose folder is missing is more likely "/api/v1", or a secret that starts with a slash.
  return may_be &&
         (exists(status_of(whole)) || (contains(expanded, "/") && whole.parent_path() != "/" &&
                                       is_directory(status_of(whole.parent_path()))));
}

bool EntryPaths::may_be_path(const std::string& name, const std::string& value) const {
  const std::string text = client_.expand(value).value_or("");
  if (text.find_first_of(" @=") != std::string::npos || contains(text, "://") ||
      text.starts_with("/dev/"))
    return false;
  const std::string ending = Path(text).extension();
  const bool has_ending =
      ending.size() > 1 && std::isalpha(static_cast<unsigned char>(ending[1])) != 0;
  return (text.starts_with('/') && text != "/") ||
         (has_ending && (contains(text, "/") || is_called(name, {"path"})));
}

Strings EntryPaths::split_list(const std::string& value) const {
  Strings items{""};
  bool in_variable = false;
  for (const char c : value) {
    if (c == '{' || c == '}') in_variable = c == '{';
    if (!in_variable && (c == ':' || c == ',' || c == ';')) {
      append(items, {std::string(1, c), ""});
    } else if (c == ' ' && items.size() > 1 && items.back().empty()) {
      items[items.size() - 2] += c;
    } else {
      items.back() += c;
    }
  }
  const auto expanded = client_.expand(client_.with_home(value));
  if (items.size() == 1 || contains(value, "://") ||
      (expanded && exists(status_of(folder() / *expanded))))
    return {};
  for (size_t at = 0; at < items.size(); at += 2) {
    const bool is_trailing = items[at].empty() && at + 1 == items.size();
    if (!is_trailing && items[at].find_first_of("/~.${") != 0) return {};
  }
  return items;
}

EntryPath EntryPaths::locate(const std::string& value) const {
  EntryPath path{.typed = client_.with_home(value)};
  while (path.typed.size() > 1 && path.typed.ends_with('/')) path.typed.pop_back();
  const auto reference = client_.find(path.typed);
  const auto expanded = client_.expand(path.typed);
  if (reference && reference->begin == 0 && reference->means_project()) {
    path.project_variable = path.typed.substr(0, reference->end);
    path.in_project = inner_path(path.typed.substr(reference->end));
    if (expanded) path.real = tidy(*expanded);
    return path;
  }
  if (!expanded) return path;
  if (expanded->starts_with('/') || expanded->starts_with('~')) {
    path.real = tidy(user_path(*expanded, "its path"));
    if (!reference) path.typed = path.real;
    return path;
  }
  if (!folder().empty()) path.real = tidy(folder() / *expanded);
  if (folder().empty() || client_.is_shared()) path.in_project = inner_path(*expanded);
  if (path.in_project) return path;
  if (path.real.empty())
    throw UsageError(
        fmt::format("its path {} starts wherever the client does; write it out", value));
  path.typed = path.real;
  return path;
}

std::string EntryPaths::for_run(const std::string& value) const {
  std::string path = client_.with_home(value);
  if (!shell_changes_folder_ || !named_folder_ || path.find_first_of("/${") == 0) return path;
  const Path inner = Path(path).lexically_normal();
  const std::string whole =
      inner == "." ? Path(named_folder_->typed) : named_folder_->typed / inner;
  // Without its dot, a package's folder would be taken for a name in a registry.
  return path.starts_with('.') && whole.find_first_of("./~${") != 0 ? "./" + whole : whole;
}

}  // namespace box::clients
