#include "base/os/linux.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>

#include "base/error.hpp"
#include "base/os/paths.hpp"

namespace box {
namespace {

// Each user's pipes share a budget, of 64 MiB by default.
constexpr int kWidePipeBytes = 512 << 10;

sockaddr_un address_of(const std::string& text) {
  sockaddr_un address{.sun_family = AF_UNIX};
  text.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

Fd listen_on(const sockaddr_un& address, const std::string& shown) {
  Fd listener = stream_socket(AF_UNIX);
  if (::bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(listener.get(), SOMAXCONN) != 0) {
    fail_with_errno("listen at " + shown);
  }
  return listener;
}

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

std::string boot_id() {
  return read_file("/proc/sys/kernel/random/boot_id").value_or("");
}

bool is_noexec(const Path& folder) {
  struct statvfs system {};
  if (::statvfs(folder.c_str(), &system) == 0) return (system.f_flag & ST_NOEXEC) != 0;
  return folder.has_relative_path() && is_noexec(folder.parent_path());
}

Fd listen_at(const Path& path) {
  const Fd folder = open_file(path.parent_path(), O_PATH | O_DIRECTORY);
  return listen_on(
      address_of(fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().string())), path);
}

Fd listen_by_name(const std::string& name) {
  return listen_on(address_of('\0' + name), name);
}

Fd connect_by_name(const std::string& name) {
  Fd connection = stream_socket(AF_UNIX);
  const sockaddr_un address = address_of('\0' + name);
  if (::connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    connection.close();
  return connection;
}

bool peer_is_us(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == ::getuid() || peer.uid == 0);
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

Path running_executable() {
  // By its name where that still holds, since the name is what process lists show.
  const Path running = fmt::format("/proc/{}/exe", ::getpid());
  const Path named = own_executable();
  std::error_code ignored;
  return std::filesystem::equivalent(named, running, ignored) ? named : running;
}

}  // namespace box
