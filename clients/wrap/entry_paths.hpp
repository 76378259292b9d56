#pragma once

#include <optional>
#include <string>

#include "clients/wrap/client_variables.hpp"
#include "clients/wrap/plain_entry.hpp"

namespace box::clients {

// Holds one path of the host that an entry names.
struct EntryPath {
  EntryPath parent() const;

  std::string typed;  // The boxed entry spells it this way.
  Path real;          // It leads here now. This is empty if only the client knows.
  // This is set if the path moves with the project, and leads to it from there.
  std::optional<Path> in_project;
  std::string project_variable;  // This is the variable for the project that it starts with, or "".
};

// Tells which of an entry's values are paths, and where they lead. In a file that other people
// share, a path keeps its variables and stays relative.
class EntryPaths {
 public:
  // `client` must outlive this object.
  EntryPaths(const PlainEntry& entry, const ClientVariables& client);

  // `name` is the value's flag or variable, and may be empty.
  bool is_path(const std::string& name, const std::string& value) const;
  // Returns true if a value that `is_path` rejects is still worth a word to the user.
  bool may_be_path(const std::string& name, const std::string& value) const;
  // If the value is a list of paths, such as /a:/b, returns them, with a separator between each
  // two.
  Strings split_list(const std::string& value) const;
  EntryPath locate(const std::string& value) const;
  // Returns how to spell a path for `run` itself, which starts where the client does.
  std::string for_run(const std::string& value) const;

  // Returns the working folder that the entry names, if any.
  const std::optional<EntryPath>& named_folder() const { return named_folder_; }
  // Returns where the server starts, or an empty path if that is not known.
  const Path& folder() const { return named_folder_ ? named_folder_->real : client_.project(); }
  const ClientVariables& client() const { return client_; }

 private:
  const ClientVariables& client_;
  std::optional<EntryPath> named_folder_;
  bool shell_changes_folder_;
};

bool is_database(const Path& path);
// Returns true if the name of a flag or variable says that its value is a folder.
bool names_folder(const std::string& name);

}  // namespace box::clients
