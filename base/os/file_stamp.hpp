#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/text/time.hpp"

namespace box {

// Holds what stat() says of a file. Any later change gives the file another stamp, provided that
// this one had settled. No program can set `changed`, so a server can't fake an old stamp.
struct FileStamp {
  // Describes the entry of an open folder, and follows no link at the end of `name`. Returns
  // nothing, with errno set, on an error.
  static std::optional<FileStamp> at(int folder, const std::string& name);
  static std::optional<FileStamp> of(int file);

  // A file system's clock moves in ticks, and two changes in one tick get the same time. Returns
  // true if the tick of the last change was over by `time`.
  bool had_settled_by(Timestamp time) const;
  bool operator==(const FileStamp&) const = default;

  uint32_t mode = 0;  // This has the type and the permissions.
  uint32_t owner = 0;
  uint64_t size = 0;
  uint64_t inode = 0;
  int64_t modified = 0;  // These two are mtime and ctime, in nanoseconds.
  int64_t changed = 0;
};

// Says where a file came from, as far as its file system knows.
struct FileOrigin {
  static FileOrigin at(int folder, const std::string& name);

  uint64_t names = 1;             // It has this many hard links.
  std::optional<Timestamp> made;  // A rename does not change this.
};

}  // namespace box
