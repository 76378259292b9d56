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
          "/nix/var/nix/profiles/default/bin", "/Applications/Docker.app/Contents/Resources/bin",
          home / "Applications/Docker.app/Contents/Resources/bin", "/opt/podman/bin",
          "/opt/local/bin"});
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

Path lasting_path_of(const Path& program) {
  const Path versions = program.parent_path().parent_path().parent_path();
  if (versions.parent_path().filename() != "Cellar") return program;
  const Path linked = versions.parent_path().parent_path() / "opt" / versions.filename() / "bin" /
                      program.filename();
  std::error_code ignored;
  return std::filesystem::equivalent(linked, program, ignored) ? linked : program;
}

}  // namespace box
