#include "base/os/fd.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace box {

Fd& Fd::operator=(Fd&& other) noexcept {
  if (this != &other) {
    close();
    number_ = std::exchange(other.number_, -1);
  }
  return *this;
}

Fd Fd::duplicate(int number) {
  Fd copy(::fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!copy) fail_with_errno("copy a file descriptor");
  return copy;
}

void Fd::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

Pipe make_pipe() {
  std::array<uv_file, 2> ends{};
  if (const int code = uv_pipe(ends.data(), 0, 0); code != 0) {
    throw Failure(std::string("can't make a pipe: ") + uv_strerror(code));
  }
  return {Fd(ends[0]), Fd(ends[1])};
}

bool is_plain_file(int fd) {
  return uv_guess_handle(fd) == UV_FILE;
}

int socket_option(int socket, int option) {
  int value = 0;
  socklen_t size = sizeof value;
  return ::getsockopt(socket, SOL_SOCKET, option, &value, &size) == 0 ? value : -1;
}

void raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  // macOS may refuse more than its OPEN_MAX, whatever the hard limit says.
  for (const rlim_t wanted : {65536, 10240}) {
    const rlimit raised{std::max(limit.rlim_cur, std::min(limit.rlim_max, wanted)), limit.rlim_max};
    if (::setrlimit(RLIMIT_NOFILE, &raised) == 0) return;
  }
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd waiting{.fd = fd, .events = POLLOUT};
      ::poll(&waiting, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

StdioModeRestorer::StdioModeRestorer()
    : input_flags_(::fcntl(STDIN_FILENO, F_GETFL)),
      output_flags_(::fcntl(STDOUT_FILENO, F_GETFL)) {}

StdioModeRestorer::~StdioModeRestorer() {
  ::fcntl(STDIN_FILENO, F_SETFL, input_flags_);
  ::fcntl(STDOUT_FILENO, F_SETFL, output_flags_);
}

void occupy_standard_descriptors() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0 && ::open("/dev/null", O_RDWR) < 0) {
      fail_with_errno("open /dev/null");
    }
  }
}

}  // namespace box
