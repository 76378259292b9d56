#include "base/os/programs.hpp"

#include <unistd.h>

#include "base/os/paths.hpp"

namespace box {

Strings program_folders() {
  Strings candidates = split(environment("PATH"), ':');
  const Path home = home_folder();
  append(candidates,
         {"/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/snap/bin", "/opt/homebrew/bin",
          home / "bin", home / ".local/bin", home / ".docker/bin", home / ".rd/bin",
          home / ".orbstack/bin", home / ".nix-profile/bin", "/run/current-system/sw/bin",
          "/nix/var/nix/profiles/default/bin", "/Applications/Docker.app/Contents/Resources/bin"});
  Strings folders;
  for (const std::string& folder : candidates) {
    // A relative entry could lead into a workspace.
    if (folder.starts_with('/') && !has(folders, folder)) folders.push_back(folder);
  }
  return folders;
}

bool is_program(const Path& path) {
  return is_regular_file(status_of(path)) && ::access(path.c_str(), X_OK) == 0;
}

std::optional<Path> find_program(const std::string& name) {
  for (const std::string& folder : program_folders()) {
    if (is_program(Path(folder) / name)) return Path(folder) / name;
  }
  return std::nullopt;
}

}  // namespace box
