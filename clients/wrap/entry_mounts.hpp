#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clients/wrap/entry_paths.hpp"
#include "clients/wrap/runner_command.hpp"
#include "config/options.hpp"
#include "profiles/known_server.hpp"

namespace box::clients {

// Collects the host's files that an entry names, and shows each at the same path in the box. A
// folder can be written, and a file only read. A path that can't be mounted causes a UsageError.
class EntryMounts {
 public:
  // Says how the box gets the files.
  struct Layout {
    config::Options options;  // These keep the client's variables, such as ${userHome}.
    Strings reach;            // Each item names one place for the user.
    bool has_project = false;
    // This has a value if the workspace is writable. It is empty if only the client knows the path.
    std::optional<Path> written_workspace;
    std::vector<Path> missing_folders;  // These must be made before the first start.
  };

  // `paths` must outlive this object.
  explicit EntryMounts(const EntryPaths& paths) : paths_(paths) {}

  // If the value of the flag or variable `name` is a path, mounts it and returns how the entry
  // should spell it. With `is_state`, the server writes the file, so its whole folder is mounted.
  std::optional<std::string> mount_value(const std::string& name, const std::string& value,
                                         bool is_state = false);
  // Mounts the project around a script that a package runs, and returns how to spell the script.
  std::string mount_script(const std::string& typed);
  void add_container_mount(const RunnerCommand::Mount& mount, const std::string& image);
  // Makes the working folder that the entry names the workspace, unless it is guarded.
  void use_working_folder();

  // A server that is not known gets the project as well as the folders that it names.
  Layout lay_out(profiles::ProjectAccess access, bool is_known, bool writes_git) const;
  const Strings& notes() const { return notes_; }

 private:
  struct Mount {
    EntryPath source;
    std::string target;  // This is empty if it is the same as the source.
    bool writable = true;
    bool is_folder = true;
  };

  // Holds the choice of a workspace. With neither of the first two, there is none.
  struct Workspace {
    std::optional<EntryPath> folder;
    bool follows_client = false;
    bool writable = true;
    bool is_project = false;  // Paths that start at the project lie in it.
  };

  std::optional<std::string> mount_list(const std::string& name, Strings items);
  void mount_folder_of(const EntryPath& file);
  // Returns the container's mount whose folder is to be the workspace too, or null.
  const Mount* container_workspace() const;
  Workspace choose_workspace(profiles::ProjectAccess access, bool is_known) const;
  bool is_covered(const Mount& mount, const Workspace& workspace) const;

  const EntryPaths& paths_;
  std::optional<EntryPath> working_folder_;
  std::vector<Mount> mounts_;
  Strings notes_;
};

}  // namespace box::clients
