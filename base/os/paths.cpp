#include "base/os/paths.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>
#include <uv.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "base/error.hpp"
#include "base/os/spelling.hpp"
#include "base/os/system.hpp"
#include "base/text/text.hpp"

#ifdef __APPLE__
extern char** environ;
#endif

namespace box {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxLinks = 40;

Path xdg_folder(const char* variable, const char* fallback) {
  const Path named = environment(variable);
  return (named.is_absolute() ? named : home_folder() / fallback) / "mcp-box";
}

Path home_of(const std::string& user, std::string_view what) {
  if (user.empty()) return home_folder();
  const passwd* account = ::getpwnam(user.c_str());
  if (account == nullptr) throw UsageError(fmt::format("{}: there is no user '{}'", what, user));
  return account->pw_dir;
}

void walk(const Path& path, ResolvedPath& resolved) {
  for (const Path& part : path) {
    if (part.empty() || part == ".") continue;
    if (part == "..") {
      resolved.end = resolved.end.parent_path();
      continue;
    }
    // Linux seldom ignores case, and asking costs one more call for each name.
    const Path next = kIsPortableBuild ? stored_spelling(resolved.end / part) : resolved.end / part;
    std::error_code not_a_link;
    const Path target = fs::read_symlink(next, not_a_link);
    if (not_a_link) {
      resolved.end = next;
      continue;
    }
    resolved.links.push_back(next);
    if (resolved.links.size() > kMaxLinks) {
      throw UsageError(fmt::format("the link {} leads in a circle; remove it", next.string()));
    }
    walk(target, resolved);
  }
}

}  // namespace

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> whole_environment() {
  Strings entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

Path account_home_folder() {
  const passwd* account = ::getpwuid(::getuid());
  return account != nullptr ? account->pw_dir : "";
}

Path home_folder() {
  Path home = environment("HOME");
  if (!home.is_absolute()) home = account_home_folder();
  if (home.empty()) throw Failure("can't find your home folder; set HOME");
  return home;
}

Path state_folder() {
  const std::string named = environment("MCP_BOX_HOME");
  if (!named.empty()) return user_path(named, "MCP_BOX_HOME");
  return xdg_folder("XDG_STATE_HOME", ".local/state");
}

Path settings_folder() {
  return xdg_folder("XDG_CONFIG_HOME", ".config");
}

Path data_folder() {
  return xdg_folder("XDG_DATA_HOME", ".local/share");
}

Path user_path(std::string_view typed, std::string_view what) {
  if (trim(typed).empty()) throw UsageError(fmt::format("{}: the path is empty; name one", what));
  if (contains(typed, "${") || typed.starts_with('$')) {
    throw UsageError(fmt::format(
        "{}: '{}' holds a variable that nothing expanded; write the path out", what, typed));
  }
  if (!typed.starts_with('~')) return fs::absolute(typed);
  const auto [user, rest] = cut(typed.substr(1), '/');
  const Path home = home_of(std::string(user), what);
  return rest.empty() ? home : home / Path(rest).relative_path();
}

Path user_path_from(const Path& folder, std::string_view typed, std::string_view what) {
  const Path checked = user_path(typed, what);
  return folder.empty() || typed.starts_with('~') ? checked : folder / typed;
}

ResolvedPath follow_links(const Path& absolute) {
  ResolvedPath resolved;
  walk(absolute, resolved);
  return resolved;
}

std::string tidy(const Path& absolute) {
  const Path normal = ("/" / absolute.relative_path()).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

bool is_within(const Path& inner, const Path& outer) {
  return std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
}

Path own_executable() {
  std::array<char, PATH_MAX> path{};
  size_t size = path.size();
  if (uv_exepath(path.data(), &size) != 0) throw Failure("can't find the mcp-box program's path");
  return std::string(path.data(), size);
}

}  // namespace box
