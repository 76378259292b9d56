// PID 1 of the container. It is static, so that it runs in any image.

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdint>
#include <ctime>

#include <algorithm>
#include "launcher/init/file_supervisor.hpp"
#include "launcher/init/network_watch.hpp"
#include "launcher/init/orders.hpp"
#include "launcher/init/report.hpp"
#include "launcher/init/server.hpp"
#include "launcher/init/system.hpp"
#include "launcher/init/writable_folders.hpp"

namespace box::init {
namespace {

constexpr unsigned kGraceSeconds = 2;
constexpr int kSignalStatusBase = 128;
constexpr int kRetryMilliseconds = 10;

// Returns milliseconds since some fixed moment.
int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
}

// Ends the process with the server's status, if that has ended. The kernel then kills the rest.
void reap(pid_t server, int connection) {
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended != server) continue;
    if (WIFSIGNALED(status)) send(connection, "k", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    _exit(WIFSIGNALED(status) ? kSignalStatusBase + WTERMSIG(status) : WEXITSTATUS(status));
  }
}

[[noreturn]] void supervise(pid_t server, const CallListener& calls, FileSupervisor& files,
                            NetworkWatch& network, int signals, int connection) {
  std::vector<pollfd> watched{{.fd = signals, .events = POLLIN},
                              {.fd = connection, .events = POLLIN},
                              {.fd = calls.descriptor(), .events = POLLIN}};
  const auto own = std::ssize(watched);
  for (int64_t next_retry = 0;;) {
    watched.resize(own);
    network.add_wanted_events(watched);
    const bool needs_timer = files.has_waiting_calls() || network.needs_timer();
    const int ready = poll(watched.data(), watched.size(), needs_timer ? kRetryMilliseconds : -1);
    if (ready < 0 && errno != EINTR) break;
    if (files.has_waiting_calls() && now() >= next_retry) {
      files.retry_waiting_calls();
      next_retry = now() + kRetryMilliseconds;
    }
    const auto has_event = [](const pollfd& each) { return each.revents != 0; };
    if (ready == 0 || std::any_of(watched.begin() + own, watched.end(), has_event))
      network.work(now());
    if (const auto call = (watched[2].revents & POLLIN) != 0 ? calls.receive() : std::nullopt)
      is_about_network(*call) ? network.take_call(*call) : files.take_call(*call);
    if ((watched[2].revents & POLLHUP) != 0) watched[2].fd = -1;
    if (watched[1].revents != 0) {
      watched[1].fd = -1;
      kill(-1, SIGTERM);
      alarm(kGraceSeconds);
    }
    signalfd_siginfo signal{};
    if (watched[0].revents == 0 || read(signals, &signal, sizeof signal) != sizeof signal) continue;
    if (signal.ssi_signo == SIGCHLD) {
      reap(server, connection);
    } else if (signal.ssi_code == SI_KERNEL && signal.ssi_signo == SIGALRM) {
      break;
    } else if (signal.ssi_code == SI_USER && signal.ssi_pid == 0) {  // From outside the container.
      kill(server, static_cast<int>(signal.ssi_signo));
    }
  }
  _exit(kSignalStatusBase + SIGKILL);
}

ReservedPaths reserved_paths(const Orders& orders) {
  ReservedPaths reserved;
  for (const char* path : orders.list(Tag::reserved)) {
    if (*path != '\0') reserved.add(path);
  }
  return reserved;
}

// Has the server install as much of the filter as it can. `wanted` is left with what that covers.
Descriptor install_filter(const Server& server, Supervised& wanted) {
  using Files = Supervised::Files;
  const bool is_readable = Caller(server.id()).is_readable();
  Descriptor listener;
  if (wanted.files != Files::none && is_readable) listener = server.supervise(wanted);
  if (wanted.files != Files::none && !listener) {
    wanted.files = Files::none;
    dprintf(STDERR_FILENO,
            "mcp-box init: warning: the server can make setuid files, and protected names that "
            "don't exist yet. Stopping that takes Linux 5.19, and kernel.yama.ptrace_scope below "
            "2\n");
  }
  if (!listener && wanted.connections && is_readable) listener = server.supervise(wanted);
  wanted.connections = wanted.connections && listener;
  return listener;
}

[[noreturn]] void run(char** arguments) {
  errno = EPERM;
  if (getpid() != 1) die("run, except as PID 1 of a container");
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  const int signals = signalfd(-1, &all, SFD_CLOEXEC);
  if (signals < 0) die("watch for signals");

  const Orders orders = receive_orders();
  fill_writable_folders(orders);
  GateLink link(orders);
  Server server(orders, arguments);
  ReservedPaths reserved = reserved_paths(orders);
  Supervised supervised{.connections = orders.has(Tag::gate) && ListenerFinder().works()};
  if (orders.has(Tag::reserved)) {
    supervised.files =
        reserved.empty() ? Supervised::Files::set_id_modes : Supervised::Files::new_names;
  }
  const CallListener calls(install_filter(server, supervised));
  if (orders.has(Tag::other_user) && orders.has(Tag::reserved) &&
      supervised.files == Supervised::Files::none)
    die("keep the image's user from making setuid files; drop --user image, or the writable "
        "mounts");
  FileSupervisor files(calls, std::move(reserved), orders.has(Tag::undumpable) ? server.id() : -1);
  NetworkWatch network(orders, std::move(link), calls);
  if (!supervised.connections) network.open_named_ports();
  server.release();
  supervise(server.id(), calls, files, network, signals, orders.connection);
}

}  // namespace
}  // namespace box::init

int main(int argc, char** argv) {
  if (argc == 2 && getpid() != 1 && strcmp(argv[1], box::init::kReport) == 0) box::init::report();
  box::init::run(argv + 1);
}
