#include "base/os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <functional>

#include <thread>
#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/text/digest.hpp"
#include "base/text/units.hpp"

namespace box {

std::filesystem::file_status status_of(const Path& path) {
  std::error_code ignored;
  return std::filesystem::status(path, ignored);
}

std::optional<std::string> read_file(const Path& path) {
  const auto unreadable = [&] {
    return UsageError(fmt::format("can't read {}: {}", path.string(), errno_text()));
  };
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  if (!file) throw unreadable();
  std::string bytes;
  std::array<char, 16384> chunk{};
  while (const ssize_t count = ::read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw unreadable();
    bytes.append(chunk.data(), count);
    if (bytes.size() > kMaxUserFileBytes) {
      throw UsageError(fmt::format("{} is larger than the limit of {}; is it the right file?",
                                   path.string(), format_size(kMaxUserFileBytes)));
    }
  }
  return bytes;
}

namespace {

void replace_with_draft(const Path& path, std::string_view bytes,
                        const std::function<bool(int)>& finish) {
  const Path draft = path.string() + "." + random_hex(4) + ".tmp";
  Fd file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL);
  const bool written = write_all(file.get(), bytes) && finish(file.get());
  if (written) file.close();  // A program that is open for writing can't be run.
  if (!written || ::rename(draft.c_str(), path.c_str()) != 0) {
    const std::string cause = errno_text();
    ::unlink(draft.c_str());
    throw Failure(fmt::format("can't write {}: {}", path.string(), cause));
  }
}

}  // namespace

void replace_file(const Path& path, std::string_view bytes, unsigned mode) {
  replace_with_draft(path, bytes,
                     [&](int draft) { return ::fchmod(draft, static_cast<mode_t>(mode)) == 0; });
}

void rewrite_file(const Path& path, std::string_view bytes) {
  struct stat old {};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  replace_with_draft(path, bytes, [&](int draft) {
    const bool is_like_old = !exists || (::fchown(draft, old.st_uid, old.st_gid) == 0 &&
                                         ::fchmod(draft, old.st_mode & 07777U) == 0);
    return is_like_old && sync_to_disk(draft);
  });
}

void make_private_folder(const Path& path) {
  if (is_directory(status_of(path))) return;
  if (path.has_relative_path() && path.has_parent_path()) make_private_folder(path.parent_path());
  if (::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) {
    fail_with_errno("make the folder " + path.string());
  }
}

Fd open_file(const Path& path, int flags) {
  Fd file(::open(path.c_str(), flags | O_CLOEXEC, 0600));
  if (!file) fail_with_errno("open " + path.string());
  return file;
}

Fd nameless_file(const Path& folder) {
  const Path path = folder / (random_hex(4) + ".tmp");
  Fd file = open_file(path, O_RDWR | O_CREAT | O_EXCL);
  ::unlink(path.c_str());
  return file;
}

FolderRemover::~FolderRemover() {
  std::error_code ignored;
  // An empty folder that nobody may read can be removed, but not searched.
  for (const auto& entry : std::filesystem::directory_iterator(path_, ignored))
    std::filesystem::remove(entry.path(), ignored);
  std::filesystem::remove_all(path_, ignored);
}

std::string fingerprint_of(const Path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return "missing";
  std::error_code ignored;
  return fmt::format("{} {} {}", status.st_ino, status.st_size,
                     std::filesystem::last_write_time(path, ignored).time_since_epoch().count());
}

Fd lock_folder(const Path& folder, Milliseconds patience) {
  make_private_folder(folder);
  Fd held = open_file(folder, O_RDONLY);
  const Instant deadline = now() + patience;
  while (::flock(held.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (now() >= deadline) return {};
    std::this_thread::sleep_for(Milliseconds(10));
  }
  return held;
}

bool is_locked(const Path& path) {
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file && ::flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

}  // namespace box
