// These are the versions that use calls which only Linux has.
#ifndef MCP_BOX_PORTABLE

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/os/paths.hpp"
#include "base/os/system.hpp"
#include "base/os/unix_socket.hpp"

namespace box {
namespace {

// Each user's pipes share a budget, of 64 MiB by default.
constexpr int kWidePipeBytes = 512 << 10;

}  // namespace

// fstat() would ask for the file's times too, and recent kernels then store exact ones at the next
// write, which makes that slower.
bool is_unlinked(int fd) {
  struct statx status {};
  return ::statx(fd, "", AT_EMPTY_PATH, STATX_NLINK, &status) == 0 && status.stx_nlink == 0;
}

void widen_pipe(int fd) {
  if (::fcntl(fd, F_GETPIPE_SZ) < kWidePipeBytes) ::fcntl(fd, F_SETPIPE_SZ, kWidePipeBytes);
}

Fd listen_at(const Path& path) {
  const Fd folder = open_file(path.parent_path(), O_PATH | O_DIRECTORY);
  return listen_on_address(
      fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().string()), path);
}

Fd listen_by_name(const std::string& name) {
  return listen_on_address('\0' + name, name);
}

Fd connect_by_name(const std::string& name) {
  Fd connection = stream_socket(AF_UNIX);
  if (!connect_to_address(connection, '\0' + name)) connection.close();
  return connection;
}

Fd stream_socket(int family) {
  return Fd(::socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

bool is_ip_socket(int fd, int protocol) {
  const int family = socket_option(fd, SO_DOMAIN);
  return (family == AF_INET || family == AF_INET6) && socket_option(fd, SO_PROTOCOL) == protocol &&
         socket_option(fd, SO_TYPE) != SOCK_RAW;
}

void discard_received(int socket, std::span<char> peeked) {
  if (!peeked.empty()) ::recv(socket, peeked.data(), peeked.size(), MSG_TRUNC);
}

Fd folder_events() {
  return Fd(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
}

bool watch_folder(int events, const Path& folder) {
  const int watch = ::inotify_add_watch(
      events, folder.c_str(), IN_CREATE | IN_DELETE | IN_MOVE | IN_ONLYDIR | IN_DONT_FOLLOW);
  return watch >= 0 || errno == ENOENT || errno == ENOTDIR;
}

bool take_folder_events(int events) {
  static std::array<char, 65536> unread;
  return ::read(events, unread.data(), unread.size()) > 0;
}

Fd hold_inode(const Path& path) {
  return Fd(::open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
}

std::string selinux_label(const Path& path) {
  std::string label(256, '\0');
  ::getxattr(path.c_str(), "security.selinux", label.data(), label.size() - 1);
  return label.erase(label.find('\0'));
}

Fd accept_connection(int listener) {
  return Fd(::accept4(listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

void prepare_process() {}

Path running_executable() {
  // By its name where that still holds, since the name is what process lists show.
  const Path running = fmt::format("/proc/{}/exe", ::getpid());
  const Path named = own_executable();
  std::error_code ignored;
  return std::filesystem::equivalent(named, running, ignored) ? named : running;
}

}  // namespace box

#endif
