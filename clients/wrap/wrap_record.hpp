#pragma once

#include "clients/files/client_file.hpp"

namespace box::clients {

// What `wrap` changed in one file, kept in the state folder so that it can be taken back.
class WrapRecord {
 public:
  // Throws a Failure if its file is damaged.
  explicit WrapRecord(const Path& client_file);

  // Changes the entry in the file. `boxed` has the new command and arguments, and variables to add.
  // `own_count` of its old arguments were the server's own.
  void wrap(ClientFile& file, const ClientEntry& entry, const ClientEntry& boxed, size_t own_count);
  bool knows(const ClientEntry& entry) const { return changes_.contains(entry.place); }
  // Returns the words that were added to the box's own options since, which have no place now.
  // Throws a UsageError that says why, if the entry must stay.
  Strings unwrap(ClientFile& file, const ClientEntry& entry);

  void save() const;

 private:
  struct Change {
    std::string command;  // These two as they were spelled; empty if they were missing.
    std::string args;
    Strings words;
    std::string boxed_args;
    Strings boxed_words;
    Variables added;
    bool added_env = false;
    size_t own_count = 0;  // How many of `words` were the server's own.
  };

  Path client_file_;
  Path path_;
  std::map<Strings, Change> changes_;
};

// Waits until no other `wrap` is changing a file or its record. Closing the result ends the turn.
Fd lock_wrap_records();

// Copies the file into the state folder, where no server or commit takes its secrets along.
Path keep_backup(const Path& client_file, std::string_view text);

}  // namespace box::clients
