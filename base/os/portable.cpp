// These are the versions that use only POSIX calls.
#ifdef MCP_BOX_PORTABLE

#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/os/edit_watch.hpp"
#include "base/os/paths.hpp"
#include "base/os/programs.hpp"
#include "base/os/system.hpp"
#include "base/os/unix_socket.hpp"
#include "base/text/digest.hpp"

namespace box {
namespace {

constexpr Milliseconds kSocketFolderPatience{1000};

// A short path to a socket's file. If its own is too long for an address, this one leads through a
// link that lasts as long as this object.
class ShortPath {
 public:
  explicit ShortPath(const Path& file) : text_(file) {
    if (text_.size() <= kMaxSocketAddress) return;
    link_ = "/tmp/mcp-box-" + random_hex(8);
    if (::symlink(file.parent_path().c_str(), link_.c_str()) != 0)
      fail_with_errno("make the link " + link_.string());
    text_ = link_ / file.filename();
  }
  ShortPath(const ShortPath&) = delete;
  ShortPath& operator=(const ShortPath&) = delete;
  ~ShortPath() {
    if (!link_.empty()) ::unlink(link_.c_str());
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  Path link_;
};

// No box can mount the state folder, and no other user can enter it.
Path socket_file_named(const std::string& name) {
  return state_folder() / "sockets" / sha256_hex(name).substr(0, 24);
}

// A real connection would be taken for a request. One of the wrong type never reaches a listener,
// and is refused with another error only if the socket is still open.
bool is_closed_socket(const Path& file) {
  const ShortPath path(file);
  const Fd probe(::socket(AF_UNIX, SOCK_DGRAM, 0));
  return !connect_to_address(probe, path.text()) && errno == ECONNREFUSED;
}

// On macOS, libuv closes all other descriptors in a child, so none leaks before it has its flag.
Fd with_usual_flags(Fd socket) {
  if (socket && (::fcntl(socket.get(), F_SETFD, FD_CLOEXEC) != 0 ||
                 ::fcntl(socket.get(), F_SETFL, O_NONBLOCK) != 0))
    socket.close();
  return socket;
}

// The system can't name a file that has been removed, so the first answer is kept.
const Path& executable_at_start() {
  static const Path path = own_executable();
  return path;
}

}  // namespace

void prepare_process() {
  executable_at_start();
  raise_descriptor_limit();  // macOS starts a program with a limit of 256.
}

Path running_executable() {
  const Path& path = executable_at_start();
  if (is_program(path)) return path;
  throw Failure(fmt::format(
      "{} is gone, perhaps after an upgrade; restart this server in your client", path.string()));
}

void widen_pipe(int /*fd*/) {}

bool is_unlinked(int fd) {
  struct stat status {};
  return ::fstat(fd, &status) == 0 && status.st_nlink == 0;
}

std::string selinux_label(const Path& /*path*/) {
  return "";
}

Fd listen_at(const Path& path) {
  return listen_on_address(ShortPath(path).text(), path);
}

Fd listen_by_name(const std::string& name) {
  const Path file = socket_file_named(name);
  // Without the lock, we could remove a socket that another process is just making.
  const Fd lock = lock_folder(file.parent_path(), kSocketFolderPatience);
  if (!lock) return listen_at(file);
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path())) {
    if (is_closed_socket(entry.path())) ::unlink(entry.path().c_str());
  }
  return listen_at(file);
}

Fd connect_by_name(const std::string& name) {
  const Path file = socket_file_named(name);
  if (!is_socket(status_of(file))) return {};
  Fd connection = stream_socket(AF_UNIX);
  if (!connect_to_address(connection, ShortPath(file).text())) connection.close();
  return connection;
}

Fd stream_socket(int family) {
  return with_usual_flags(Fd(::socket(family, SOCK_STREAM, 0)));
}

Fd accept_connection(int listener) {
  return with_usual_flags(Fd(::accept(listener, nullptr, nullptr)));
}

bool is_ip_socket(int fd, int protocol) {
  sockaddr_storage own{};
  socklen_t size = sizeof own;
  return ::getsockname(fd, reinterpret_cast<sockaddr*>(&own), &size) == 0 &&
         (own.ss_family == AF_INET || own.ss_family == AF_INET6) &&
         socket_option(fd, SO_TYPE) == (protocol == IPPROTO_UDP ? SOCK_DGRAM : SOCK_STREAM);
}

void discard_received(int socket, std::span<char> peeked) {
  if (!peeked.empty()) ::recv(socket, peeked.data(), peeked.size(), 0);
}

// On macOS, libuv's folder events come from a service, some time after the change.
Fd folder_events() {
  return {};
}

bool watch_folder(int /*events*/, const Path& /*folder*/) {
  return false;
}

bool take_folder_events(int /*events*/) {
  return false;
}

EditWatch::EditWatch() : events_(folder_events()) {}

std::optional<int> EditWatch::add(int /*folder*/) {
  return std::nullopt;
}

std::optional<std::vector<EditWatch::Edit>> EditWatch::take() {
  return std::nullopt;
}

// Opening a pipe or a device could have an effect, and a link can't be opened.
Fd hold_inode(const Path& path) {
  const auto status = status_of(path);
  if (!is_regular_file(status) && !is_directory(status)) return {};
  return Fd(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
}

}  // namespace box

#endif
