#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/fd.hpp"
#include "base/text/time.hpp"

namespace box {

using Path = std::filesystem::path;

inline constexpr size_t kMaxUserFileBytes = size_t{16} << 20;

// Returns the status of what the path leads to, and never throws. A path that can't be examined
// counts as missing in `exists(status_of(path))`, and in the other such tests.
std::filesystem::file_status status_of(const Path& path);

// Returns nothing if there is no such file. Throws a UsageError if it is unreadable or larger than
// kMaxUserFileBytes.
std::optional<std::string> read_file(const Path& path);

// Writes the file so that readers see the old one or the new one, and never a part.
void replace_file(const Path& path, std::string_view bytes, unsigned mode = 0600);

// Does the same for a file that must not be lost. It is synced first, and keeps its mode and owner.
void rewrite_file(const Path& path, std::string_view bytes);

// Makes the folder and any missing parent, for the owner only.
void make_private_folder(const Path& path);

// Opens the file close-on-exec, or throws a Failure. Only its owner can read a new file.
Fd open_file(const Path& path, int flags);

// Returns a new file on the folder's disk, open for reading and writing. The file is gone once its
// last descriptor closes.
Fd nameless_file(const Path& folder);

// Removes a folder and all that is in it when destroyed. The path may be empty.
class FolderRemover {
 public:
  explicit FolderRemover(Path path) : path_(std::move(path)) {}
  FolderRemover(const FolderRemover&) = delete;
  FolderRemover& operator=(const FolderRemover&) = delete;
  ~FolderRemover();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

// Returns a text that changes whenever the file or folder does.
std::string fingerprint_of(const Path& path);

// Takes an exclusive flock on the folder, which is made if it is missing. The descriptor is closed
// if another process still has the lock after `patience`.
Fd lock_folder(const Path& folder, Milliseconds patience);

// Returns true if some process holds an exclusive flock on the file.
bool is_locked(const Path& path);

}  // namespace box
