#pragma once

#include <optional>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::clients {

// The host's files that an entry names, as mounts at the same paths. The first folder is the
// workspace, which gets a policy's protections; in any other, what the default policy protects is
// mounted read-only. These throw a UsageError for what can't be mounted.
class BoxingPaths {
 public:
  // `folder` is where the entry says that it starts; `project` is its file's project. Either may be
  // empty.
  BoxingPaths(const std::string& folder, Path project);

  // Returns it with any path made absolute. `before` is the argument before it.
  std::string take_argument(const std::string& argument, const std::string& before);
  // The same for the value of this flag or variable; nothing if it is no path.
  std::optional<std::string> take_value(const std::string& name, const std::string& value,
                                        bool is_state);
  // SRC:DST:MODE
  void take_mount(const std::string& typed);

  Strings options() const { return as_options(false); }
  // With the client's variables expanded, and less those that only it can expand.
  Strings options_to_check() const { return as_options(true); }
  // As it is checked; empty if there is none.
  std::string workspace() const;
  // Returns where the client starts the entry, or an empty path if that is not known.
  const Path& folder() const { return folder_; }
  const Strings& notes() const { return notes_; }

 private:
  struct Mount {
    std::string source;  // It may start with a variable of the client's.
    std::string target;  // Empty for the same.
    bool writable = true;
    bool is_folder = false;
  };

  bool is_path(const std::string& name, const std::string& value) const;
  std::string absolute(const std::string& typed) const;
  std::string expanded(const std::string& path) const;
  std::vector<Mount> distinct() const;
  Strings as_options(bool expands) const;

  Path project_;
  Path folder_;
  std::vector<Mount> mounts_;
  Strings notes_;
};

}  // namespace box::clients
