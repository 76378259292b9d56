#include "sandbox/runtime/key_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/os/paths.hpp"

namespace box::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kLargestKeyFile = uintmax_t{1} << 20;
constexpr size_t kMostEntriesSeen = 2000;

void add_entries(std::set<Path>& paths, const Path& folder, std::string_view name_start) {
  std::error_code error;
  size_t seen = 0;
  for (fs::directory_iterator entry(folder, error);
       entry != fs::directory_iterator() && ++seen <= kMostEntriesSeen; entry.increment(error)) {
    if (entry->path().filename().native().starts_with(name_start)) paths.insert(entry->path());
  }
}

std::set<Path> likely_key_files(const Plan& plan, const launcher::Spec& spec) {
  std::set<Path> paths;
  for (const config::Secret& secret : plan.secrets) {
    if (!secret.file().empty()) paths.insert(secret.file());
  }
  for (const launcher::Mount& mount : spec.mounts) {
    if (mount.role == launcher::Mount::Role::extra) paths.insert(mount.source);
  }
  if (plan.workspace.empty()) return paths;
  paths.insert(plan.workspace / ".env");
  add_entries(paths, plan.workspace, ".env");
  for (const launcher::GuardedPath& guarded : spec.guarded) {
    if (guarded.hidden || guarded.path.filename() == ".git") continue;
    paths.insert(guarded.path);
    add_entries(paths, guarded.path, "");
  }
  return paths;
}

// Returns the name of a key that is in the file, or else "".
std::string key_in_file(const Path& file, const proxy::Keyring& keyring) {
  std::error_code error;
  if (!is_regular_file(status_of(file)) || fs::file_size(file, error) > kLargestKeyFile) return "";
  try {
    return keyring.key_in(read_file(file).value_or(""));
  } catch (const UsageError&) {
    return "";  // The box runs as this user, and can't read it either.
  }
}

}  // namespace

Strings hide_key_files(const Plan& plan, const proxy::Keyring& keyring, launcher::Spec& spec) {
  if (keyring.keys().empty()) return {};
  Strings notices;
  for (const Path& path : likely_key_files(plan, spec)) {
    const Path file = follow_links(path).end;
    const auto shows = [&](const launcher::Mount& mount) { return is_within(file, mount.source); };
    const auto hides = [&](const launcher::GuardedPath& guarded) {
      return guarded.hidden && is_within(file, guarded.path);
    };
    if (std::ranges::none_of(spec.mounts, shows) || std::ranges::any_of(spec.guarded, hides))
      continue;
    const std::string key = key_in_file(file, keyring);
    if (key.empty()) continue;
    if (plan.workspace.empty() || !is_within(file, plan.workspace)) {
      throw UsageError(fmt::format(
          "--secret-for: the box could read {} in {}; move that file, or drop its mount", key,
          file.string()));
    }
    spec.guarded.push_back({.path = file, .hidden = true});
    notices.push_back(
        fmt::format("{} is hidden from the server, as it holds {}", file.string(), key));
  }
  return notices;
}

}  // namespace box::sandbox
