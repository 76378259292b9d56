#include "launcher/init/server.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "base/os/passing.hpp"
#include "launcher/init/system.hpp"

namespace box::init {
namespace {

// The child waits until the init is out of its reach, and installs the filter that it is told to.
void wait_for_init(const Descriptor& init) {
  Supervised supervised;
  while (read(init.get(), &supervised, sizeof supervised) == sizeof supervised) {
    const Descriptor listener = install_syscall_filter(supervised);
    const int number = listener.get();
    char byte = 0;
    if (!send_with_descriptors(init.get(), &byte, 1, {&number, listener ? 1U : 0U}))
      die("pass the init the server's calls");
  }
}

[[noreturn]] void become_server(const Orders& orders, const Streams& streams, char** arguments) {
  // Everything else that we hold is close-on-exec.
  for (int fd = 0; fd < kStreams; ++fd) {
    if (dup2(streams[fd].get(), fd) < 0) die("pass the server its stdio");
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
  for (char* argument : orders.list(Tag::argument)) command.push_back(argument);
  command.push_back(nullptr);
  execvp(command[0], command.data());
  die("run ", command[0], errno == ENOENT ? 127 : 126);  // As a shell would.
}

}  // namespace

Server::Server(const Orders& orders, Streams streams, char** arguments) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) die("start the server");
  link_ = Descriptor(ends[0]);
  const Descriptor to_init(ends[1]);
  id_ = fork();
  if (id_ < 0) die("start the server");
  if (id_ == 0) {
    link_ = Descriptor();
    wait_for_init(to_init);
    become_server(orders, streams, arguments);
  }
  streams = {};
  // The server has our uid. This keeps it from tracing us, and out of our memory and descriptors.
  if (prctl(PR_SET_DUMPABLE, 0) != 0) die("hide from the server");
}

Descriptor Server::supervise(Supervised supervised) const {
  if (write(link_.get(), &supervised, sizeof supervised) != sizeof supervised)
    die("start the server");
  char byte = 0;
  const Received received = receive_with_descriptors(link_.get(), &byte, 1);
  return Descriptor(received.count == 1 ? received.descriptors[0] : -1);
}

}  // namespace box::init
