#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/options.hpp"

namespace box::clients {

// Finds the host's files that an entry names, and mounts each at the same path in the box. The
// first folder becomes the workspace, which a policy protects. In any other folder, what the
// default policy protects is mounted read-only. A path that can't be mounted causes a UsageError.
class EntryMounts {
 public:
  // `folder` is the working folder that the entry names, and `project` is the folder that its file
  // belongs to. Either may be empty.
  EntryMounts(const std::string& folder, Path project);

  // Mounts any path in the argument, and returns the argument with that path made absolute.
  // `before` is the previous argument, which may be its flag.
  std::string mount_argument(const std::string& argument, const std::string& before);
  // Does the same for the value of the flag or variable `name`, but returns nothing if that is not
  // a path. With `is_state`, the server writes the file, so its whole folder is mounted.
  std::optional<std::string> mount_value(const std::string& name, const std::string& value,
                                         bool is_state);
  // Adds a container's own mount, given as SRC:DST:MODE.
  void add_mount(const std::string& typed);

  // Returns the options for the entry. They keep the client's variables, such as ${userHome}.
  config::Options options() const { return as_options(false); }
  // Returns them with those variables expanded, and without any that only the client can expand.
  config::Options options_to_check() const { return as_options(true); }
  // Returns the workspace's expanded path, or "" if there is none or it can't be expanded.
  std::string workspace() const;
  // Returns where the client starts the entry, or an empty path if that is not known.
  const Path& folder() const { return folder_; }
  const Strings& notes() const { return notes_; }

 private:
  struct Mount {
    std::string source;  // It may start with a variable of the client's.
    std::string target;  // This is empty if it is the same as the source.
    bool writable = true;
    bool is_folder = false;
  };

  bool is_path(const std::string& name, const std::string& value) const;
  std::string absolute(const std::string& typed) const;
  std::string expanded(const std::string& path) const;
  std::vector<Mount> distinct() const;
  config::Options as_options(bool expands) const;

  Path project_;
  Path folder_;
  std::vector<Mount> mounts_;
  Strings notes_;
};

}  // namespace box::clients
