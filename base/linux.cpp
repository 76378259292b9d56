#include "base/linux.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/paths.hpp"

namespace box {
namespace {

// Each user's pipes share a budget, of 64 MiB by default.
constexpr int kWidePipeBytes = 512 << 10;

}  // namespace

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
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().string())
      .copy(address.sun_path, sizeof address.sun_path - 1);
  Fd listener(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (::bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(listener.get(), 1) != 0) {
    fail_with_errno("listen at " + path.string());
  }
  return listener;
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
