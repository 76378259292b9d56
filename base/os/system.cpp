// POSIX has no call for these, so each system's own is used, even in a portable build.
#include "base/os/system.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#ifdef __APPLE__
#include <sys/mount.h>
#include <sys/sysctl.h>
#include <uuid/uuid.h>
#else
#include <sys/statvfs.h>
#include <sys/utsname.h>
#endif

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>

#include "base/os/paths.hpp"

namespace box {
namespace {

// macOS reports a hang-up only along with an event that was asked for.
bool poll_reports(int fd, short asked, int wanted) {
  pollfd state{.fd = fd, .events = asked};
  return ::poll(&state, 1, 0) > 0 && (state.revents & wanted) != 0;
}

bool is_us_or_root(uid_t user) {
  return user == ::getuid() || user == 0;
}

}  // namespace

bool reader_has_left(int fd) {
  return poll_reports(fd, POLLOUT, POLLHUP | POLLERR);
}

#ifdef __APPLE__

bool writer_has_left(int fd) {
  return poll_reports(fd, POLLIN, POLLHUP | POLLERR);
}

std::string machine_id() {
  std::array<unsigned char, sizeof(uuid_t)> id{};
  const timespec patience{.tv_sec = 1};
  ::gethostuuid(id.data(), &patience);
  return {id.begin(), id.end()};
}

std::string boot_id() {
  std::array<char, 64> id{};
  size_t size = id.size() - 1;
  ::sysctlbyname("kern.bootsessionuuid", id.data(), &size, nullptr, 0);
  return id.data();
}

// Here fsync() leaves the bytes in the drive's cache. Some file systems have nothing better.
bool sync_to_disk(int fd) {
  if (::fcntl(fd, F_FULLFSYNC) == 0) return true;
  return errno != EIO && errno != ENOSPC && ::fsync(fd) == 0;
}

bool exchange_files(const Path& one, const Path& other) {
  return ::renamex_np(one.c_str(), other.c_str(), RENAME_SWAP) == 0;
}

bool is_noexec(const Path& folder) {
  struct statfs system {};
  if (::statfs(folder.c_str(), &system) == 0) return (system.f_flags & MNT_NOEXEC) != 0;
  return folder.has_relative_path() && is_noexec(folder.parent_path());
}

Path user_temp_folder() {
  std::array<char, PATH_MAX> path{};
  return ::confstr(_CS_DARWIN_USER_TEMP_DIR, path.data(), path.size()) > 0 ? tidy(path.data())
                                                                           : "/tmp";
}

bool peer_is_us(int connection) {
  uid_t user = 0;
  gid_t group = 0;
  return ::getpeereid(connection, &user, &group) == 0 && is_us_or_root(user);
}

#else

bool writer_has_left(int fd) {
  return poll_reports(fd, POLLRDHUP, POLLRDHUP | POLLHUP | POLLERR);
}

std::string machine_id() {
  utsname machine{};
  ::uname(&machine);
  return machine.nodename;
}

std::string boot_id() {
  return read_file("/proc/sys/kernel/random/boot_id").value_or("");
}

bool sync_to_disk(int fd) {
  return ::fsync(fd) == 0;
}

bool exchange_files(const Path& one, const Path& other) {
  return ::renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0;
}

bool is_noexec(const Path& folder) {
  struct statvfs system {};
  if (::statvfs(folder.c_str(), &system) == 0) return (system.f_flag & ST_NOEXEC) != 0;
  return folder.has_relative_path() && is_noexec(folder.parent_path());
}

Path user_temp_folder() {
  return "/tmp";
}

bool peer_is_us(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         is_us_or_root(peer.uid);
}

#endif

}  // namespace box
