// These are the versions that use calls which only Linux has.
#ifndef MCP_BOX_PORTABLE

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/os/edit_watch.hpp"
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

EditWatch::EditWatch() : events_(folder_events()) {}

std::optional<int> EditWatch::add(int folder) {
  constexpr uint32_t kZfsMagic = 0x2fc12fc1;
  constexpr std::array<uint32_t, 7> kLocalFileSystems{
      EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,       BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
      TMPFS_MAGIC,      OVERLAYFS_SUPER_MAGIC, kZfsMagic};
  struct statfs disk {};
  if (::fstatfs(folder, &disk) != 0 ||
      std::ranges::count(kLocalFileSystems, static_cast<uint32_t>(disk.f_type)) == 0)
    return std::nullopt;
  const int number = ::inotify_add_watch(
      events_.get(), ("/proc/self/fd/" + std::to_string(folder)).c_str(),
      IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_EXCL_UNLINK);
  return number >= 0 ? std::optional(number) : std::nullopt;
}

std::optional<std::vector<EditWatch::Edit>> EditWatch::take() {
  constexpr size_t kMostEdits = 100'000;
  std::vector<Edit> edits;
  alignas(inotify_event) std::array<char, 16384> buffer{};
  for (ssize_t size = 0; (size = ::read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      if ((event->mask & (IN_Q_OVERFLOW | IN_UNMOUNT)) != 0 || edits.size() == kMostEdits)
        return std::nullopt;
      if (event->len > 0 || (event->mask & IN_IGNORED) != 0)
        edits.push_back({event->wd, event->len > 0 ? event->name : ""});
      at += sizeof(inotify_event) + event->len;
    }
  }
  return edits;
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
