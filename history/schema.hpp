#pragma once

namespace box::history {

inline constexpr unsigned kFormatVersion = 1;

// Every text is stored as bytes, since a file's name need not be UTF-8. A list of calls has commas
// between them. The other columns are those of the structs in store.hpp and change.hpp.
inline constexpr const char* kSchema = R"(
CREATE TABLE workspace (path BLOB PRIMARY KEY);
CREATE TABLE contents (content BLOB PRIMARY KEY, bytes BLOB);
CREATE TABLE runs (id BLOB PRIMARY KEY, time BLOB, max_file, is_undo, is_open, open_calls BLOB);
CREATE TABLE steps (
  id INTEGER PRIMARY KEY, run BLOB REFERENCES runs ON DELETE CASCADE, calls BLOB, is_late);
CREATE INDEX steps_of_run ON steps (run);
CREATE TABLE changes (
  step INTEGER REFERENCES steps ON DELETE CASCADE, path BLOB,
  old_mode, old_size, old_content BLOB, new_mode, new_size, new_content BLOB, is_moved_in,
  PRIMARY KEY (step, path)) WITHOUT ROWID;
CREATE TABLE files (
  run BLOB REFERENCES runs ON DELETE CASCADE, path BLOB, mode, size, content BLOB,
  owner, inode, modified, changed, PRIMARY KEY (run, path)) WITHOUT ROWID;
CREATE TABLE scope (
  run BLOB REFERENCES runs ON DELETE CASCADE, kind TEXT, path BLOB, text BLOB, is_by_call,
  PRIMARY KEY (run, kind, path));
CREATE TABLE ignore_files_of_calls (path BLOB, content BLOB, PRIMARY KEY (path, content));
CREATE TABLE left_out (
  run BLOB REFERENCES runs ON DELETE CASCADE, path BLOB, reason BLOB, PRIMARY KEY (run, path));
PRAGMA user_version = 1;
)";

}  // namespace box::history
