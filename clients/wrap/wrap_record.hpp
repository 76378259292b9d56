#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clients/files/client_entry.hpp"

namespace box::clients {

// Edits entries for `wrap`, and remembers in the state folder what it changed in one client file,
// so that it can be taken back. If an edit throws, the caller must discard the edited file.
class WrapRecord {
 public:
  // Throws a Failure if the stored record is damaged.
  explicit WrapRecord(const Path& client_file);

  // Waits until no other `wrap` is changing a file or its record. Closing the result unlocks.
  static Fd lock();

  // Gives the entry the command and arguments of `boxed`, and adds its variables in place of those
  // that would steer the host. The entry's last `server_arg_count` arguments were the server's, and
  // the others its runner's. With no count, they were all in one shell line.
  void wrap(ClientFile& file, const ClientEntry& entry, const ClientEntry& boxed,
            std::optional<size_t> server_arg_count);
  bool knows(const ClientEntry& entry) const { return changes_.contains(entry.key_path); }
  // Restores the entry, and returns the words that the user had added to the options of `run`,
  // which are dropped. Throws a UsageError that says why if the entry must stay as it is.
  Strings unwrap(ClientFile& file, const ClientEntry& entry);

  void save() const;

 private:
  // Holds one entry as it was before wrap(), and what wrap() put there.
  struct Change {
    std::string command;  // This is the old `command`, as it was written.
    std::string args;     // This is the old `args`, as it was written, or "" if there was none.
    Strings words;        // These are the items of the old `args`.
    std::string boxed_args;
    Strings boxed_words;
    Variables added;
    bool added_env = false;  // The entry had no `env` before.
    size_t server_arg_count = 0;
    bool was_one_line = false;
    Variables removed;
    // If any were removed, these are the old and the new `env` as they were written.
    std::string env;
    std::string boxed_env;
    std::vector<ReplacedMember> replaced;  // These are set if the entry had a URL.
  };

  static void restore_url(ClientFile& file, const ClientEntry& entry, const Change& change);
  static void restore_env(ClientFile& file, const ClientEntry& entry, const Change& change);

  Path client_file_;
  Path path_;
  std::map<Strings, Change> changes_;  // The key is the entry's key path.
};

}  // namespace box::clients
