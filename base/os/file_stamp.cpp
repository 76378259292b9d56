#include "base/os/file_stamp.hpp"

#include <fcntl.h>
#include <sys/stat.h>

namespace box {
namespace {

constexpr int64_t kNanosecondsInSecond = 1'000'000'000;

// A file can be given any mtime, so this may wrap around.
int64_t nanoseconds_of(const timespec& time) {
  return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * kNanosecondsInSecond +
                              static_cast<uint64_t>(time.tv_nsec));
}

FileStamp stamp_from(const struct stat& status) {
#ifdef __APPLE__
  const timespec modified = status.st_mtimespec;
  const timespec changed = status.st_ctimespec;
#else
  const timespec modified = status.st_mtim;
  const timespec changed = status.st_ctim;
#endif
  return {status.st_mode,
          status.st_uid,
          static_cast<uint64_t>(status.st_size),
          status.st_ino,
          nanoseconds_of(modified),
          nanoseconds_of(changed)};
}

}  // namespace

std::optional<FileStamp> FileStamp::at(int folder, const std::string& name) {
  struct stat status {};
  if (::fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
  return stamp_from(status);
}

std::optional<FileStamp> FileStamp::of(int file) {
  struct stat status {};
  if (::fstat(file, &status) != 0) return std::nullopt;
  return stamp_from(status);
}

bool FileStamp::had_settled_by(Timestamp time) const {
  // Linux ticks at least every 10 ms, but FAT keeps only every other second.
  const Milliseconds tick(changed % kNanosecondsInSecond == 0 ? 2100 : 20);
  return std::chrono::nanoseconds(changed) < time.time_since_epoch() - tick;
}

FileOrigin FileOrigin::at(int folder, const std::string& name) {
#ifdef __APPLE__
  struct stat status {};
  if (::fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return {};
  // macOS moves a birth time back with the mtime, as for an unpacked file, so it tells nothing.
  return {status.st_nlink};
#else
  struct statx status {};
  if (::statx(folder, name.c_str(), AT_SYMLINK_NOFOLLOW, STATX_NLINK | STATX_BTIME, &status) != 0)
    return {};
  if ((status.stx_mask & STATX_BTIME) == 0 || status.stx_btime.tv_sec == 0)
    return {status.stx_nlink};
  return {status.stx_nlink, Timestamp(std::chrono::seconds(status.stx_btime.tv_sec) +
                                      std::chrono::microseconds(status.stx_btime.tv_nsec / 1000))};
#endif
}

}  // namespace box
