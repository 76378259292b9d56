// PID 1 of the container. It is static, so that it runs in any image.

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdint>
#include <ctime>

#include "launcher/init/orders.hpp"
#include "launcher/init/report.hpp"
#include "launcher/init/server.hpp"
#include "launcher/init/system.hpp"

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

[[noreturn]] void supervise(Server server, int signals, int connection) {
  std::array<pollfd, 3> watched{{{.fd = signals, .events = POLLIN},
                                 {.fd = connection, .events = POLLIN},
                                 {.fd = server.files.listener(), .events = POLLIN}}};
  int64_t next_retry = 0;
  while (poll(watched.data(), watched.size(),
              server.files.has_waiting_calls() ? kRetryMilliseconds : -1) >= 0 ||
         errno == EINTR) {
    if (server.files.has_waiting_calls() && now() >= next_retry) {
      server.files.retry_waiting_calls();
      next_retry = now() + kRetryMilliseconds;
    }
    if ((watched[2].revents & POLLIN) != 0) server.files.answer_next_call();
    if ((watched[2].revents & POLLHUP) != 0) watched[2].fd = -1;
    if (watched[1].revents != 0) {
      watched[1].fd = -1;
      kill(-1, SIGTERM);
      alarm(kGraceSeconds);
    }
    signalfd_siginfo signal{};
    if (watched[0].revents == 0 || read(signals, &signal, sizeof signal) != sizeof signal) continue;
    if (signal.ssi_signo == SIGCHLD) {
      reap(server.id, connection);
    } else if (signal.ssi_code == SI_KERNEL && signal.ssi_signo == SIGALRM) {
      break;
    } else if (signal.ssi_code == SI_USER && signal.ssi_pid == 0) {  // From outside the container.
      kill(server.id, static_cast<int>(signal.ssi_signo));
    }
  }
  _exit(kSignalStatusBase + SIGKILL);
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
  pass_gate_sockets(orders);
  supervise(start_server(orders, arguments), signals, orders.connection);
}

}  // namespace
}  // namespace box::init

int main(int argc, char** argv) {
  if (argc == 2 && getpid() != 1 && strcmp(argv[1], box::init::kReport) == 0) box::init::report();
  box::init::run(argv + 1);
}
