#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/fd.hpp"

namespace box {

using Path = std::filesystem::path;

inline constexpr size_t kMaxUserFileBytes = size_t{16} << 20;

// Nothing if there is no such file. Throws if it is unreadable or larger than kMaxUserFileBytes.
std::optional<std::string> read_file(const Path& path);

// Readers see the old file or the new one, never a part.
void replace_file(const Path& path, std::string_view bytes, unsigned mode = 0600);

// The same for a file that must not be lost: it is synced first, and keeps its mode and owner.
void rewrite_file(const Path& path, std::string_view bytes);

// Makes the folder and any missing parent, for the owner only.
void make_private_folder(const Path& path);

// Close-on-exec; a new file is for the owner only.
Fd open_file(const Path& path, int flags);

// Open for reading and writing, on the folder's disk, and gone when its last descriptor closes.
Fd nameless_file(const Path& folder);

// Removes the folder and all in it when it goes. The path may be empty.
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

// Whether some process holds an exclusive flock on the file.
bool is_locked(const Path& path);

}  // namespace box
