#include "launcher/mounts/host_paths.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text/text.hpp"

namespace box::launcher {

std::filesystem::file_status link_status_of(const Path& path) {
  std::error_code ignored;
  return std::filesystem::symlink_status(path, ignored);
}

ResolvedPath resolve_on_host(const Path& path) {
  try {
    return follow_links(path);
  } catch (const UsageError&) {
    return {.links = {path}};
  }
}

void refuse_closed_folder(const Path& path) {
  Path folder = path;
  struct stat status {};
  while (::lstat(folder.c_str(), &status) != 0 && folder.has_relative_path())
    folder = folder.parent_path();
  if (status.st_uid != ::getuid()) return;
  throw Failure(fmt::format("can't look into {} for what to hide or protect; run: {}",
                            folder.string(), shell_line({"chmod", "u+rx", folder})));
}

bool is_shared_folder(const Path& folder) {
  if (has({"/", "/home", "/media", "/mnt", "/opt", "/srv", "/tmp", "/var", "/var/tmp", "/Users",
           "/Users/Shared", "/Volumes", "/private", "/private/tmp", "/private/var",
           "/private/var/tmp"},
          folder.native()))
    return true;
  const Path home = resolve_on_host(home_folder()).end;
  return is_within(home, folder) ||
         has({"Desktop", "Documents", "Downloads", "bin", ".cache", ".config", ".local",
              ".local/bin", ".local/lib", ".local/share", ".local/state", "Library",
              "Library/CloudStorage", "Library/Mobile Documents",
              "Library/Mobile Documents/com~apple~CloudDocs"},
             folder.lexically_relative(home).native());
}

bool is_mountable(const Path& path) {
  return path.native().find_first_of("\r\n") == std::string::npos && is_valid_utf8(path.native());
}

}  // namespace box::launcher
