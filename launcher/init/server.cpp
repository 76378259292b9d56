#include "launcher/init/server.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <string>
#include <utility>

#include "base/os/passing.hpp"
#include "launcher/init/caller.hpp"
#include "launcher/init/syscall_filter.hpp"
#include "launcher/init/system.hpp"

namespace box::init {
namespace {

// The child waits until the init is out of its reach, and is told whether to install the filter.
void wait_for_init(const Descriptor& init, Supervised supervised) {
  bool filters = false;
  if (read(init.get(), &filters, sizeof filters) != sizeof filters) die("hear from the init");
  const Descriptor listener = filters ? install_syscall_filter(supervised) : Descriptor();
  const int number = listener.get();
  if (listener && !send_with_descriptors(init.get(), &filters, sizeof filters, {&number, 1}))
    die("pass the init the server's calls");
}

[[noreturn]] void become_server(const Orders& orders, char** arguments) {
  // Everything else that we hold is close-on-exec.
  for (int fd = 0; fd < kStreams; ++fd) {
    if (dup2(orders.streams[fd], fd) < 0) die("pass the server its stdio");
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  setsid();
  for (char* variable : orders.list(Tag::variable)) {
    if (putenv(variable) != 0) die("set a variable");
  }
  std::vector<char*> command = orders.list(Tag::word);
  while (*arguments != nullptr) command.push_back(*arguments++);
  command.push_back(nullptr);
  execvp(command[0], command.data());
  die("run ", command[0], errno == ENOENT ? 127 : 126);  // As a shell would.
}

// Lets the child go on, and returns its filter's listener, which is closed if it has none.
Descriptor release_child(const Descriptor& child, bool filters) {
  if (write(child.get(), &filters, sizeof filters) != sizeof filters) die("start the server");
  if (!filters) return {};
  const Received received = receive_with_descriptors(child.get(), &filters, sizeof filters);
  return Descriptor(received.count == 1 ? received.descriptors[0] : -1);
}

}  // namespace

Server start_server(const Orders& orders, char** arguments) {
  const bool supervises = !orders.list(Tag::reserved).empty();
  ReservedPaths reserved;
  for (const char* path : orders.list(Tag::reserved)) {
    if (*path != '\0') reserved.add(path);
  }
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) die("start the server");
  const Descriptor to_child(ends[0]);
  Descriptor to_init(ends[1]);
  const pid_t server = fork();
  if (server < 0) die("start the server");
  if (server == 0) {
    wait_for_init(to_init, reserved.empty() ? Supervised::set_id_modes : Supervised::new_names);
    become_server(orders, arguments);
  }
  to_init = Descriptor();
  for (const int stream : orders.streams) close(stream);
  // The server has our uid. This keeps it from tracing us, and out of our memory and descriptors.
  if (prctl(PR_SET_DUMPABLE, 0) != 0) die("hide from the server");

  Descriptor listener = release_child(to_child, supervises && Caller(server).is_readable());
  if (supervises && !listener) {
    dprintf(STDERR_FILENO,
            "mcp-box init: warning: the server can make setuid files, and protected names that "
            "don't exist yet. Stopping that takes Linux 5.19, and kernel.yama.ptrace_scope below "
            "2\n");
  }
  const pid_t undumpable = orders.list(Tag::undumpable).empty() ? -1 : server;
  return {server, {std::move(listener), std::move(reserved), undumpable}};
}

}  // namespace box::init
