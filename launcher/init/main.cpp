// PID 1 of the container. It is static, so that it runs in any image.

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <csignal>

#include "launcher/init/orders.hpp"
#include "launcher/init/report.hpp"
#include "launcher/init/system.hpp"

namespace box::init {
namespace {

constexpr unsigned kGraceSeconds = 2;
constexpr int kSignalStatusBase = 128;

[[noreturn]] void become_server(const Orders& orders, char** arguments) {
  // Everything else that we hold is close-on-exec.
  for (int fd = 0; fd < kStreams; ++fd) {
    if (dup2(orders.streams[fd], fd) < 0) die("pass the server its stdio");
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  setsid();
  for (char** variable = orders.list(Tag::variable); *variable != nullptr; ++variable) {
    if (putenv(*variable) != 0) die("set a variable");
  }
  char** command = orders.list(Tag::word, arguments);
  execvp(command[0], command);
  die("run ", command[0], errno == ENOENT ? 127 : 126);  // As a shell would.
}

// Ends the process with the server's status, if that has ended. The kernel then kills the rest.
void reap(pid_t server) {
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended != server) continue;
    _exit(WIFSIGNALED(status) ? kSignalStatusBase + WTERMSIG(status) : WEXITSTATUS(status));
  }
}

[[noreturn]] void supervise(pid_t server, int signals, int connection) {
  std::array<pollfd, 2> watched{
      {{.fd = signals, .events = POLLIN}, {.fd = connection, .events = POLLIN}}};
  while (poll(watched.data(), watched.size(), -1) >= 0 || errno == EINTR) {
    if (watched[1].revents != 0) {
      watched[1].fd = -1;
      kill(-1, SIGTERM);
      alarm(kGraceSeconds);
    }
    signalfd_siginfo signal{};
    if (watched[0].revents == 0 || read(signals, &signal, sizeof signal) != sizeof signal) continue;
    if (signal.ssi_signo == SIGCHLD) {
      reap(server);
    } else if (signal.ssi_code == SI_KERNEL && signal.ssi_signo == SIGALRM) {
      break;
    } else if (signal.ssi_code == SI_USER && signal.ssi_pid == 0) {  // From outside the container.
      kill(server, static_cast<int>(signal.ssi_signo));
    }
  }
  _exit(kSignalStatusBase + SIGKILL);
}

[[noreturn]] void run(char** arguments) {
  errno = EPERM;
  if (getpid() != 1) die("run, except as PID 1 of a container");
  // The server has our uid. This keeps it from tracing us, and out of our memory and descriptors.
  if (prctl(PR_SET_DUMPABLE, 0) != 0) die("hide from the server");
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  const int signals = signalfd(-1, &all, SFD_CLOEXEC);
  if (signals < 0) die("watch for signals");

  const Orders orders = receive_orders();
  pass_gate_sockets(orders);
  const pid_t server = fork();
  if (server < 0) die("start the server");
  if (server == 0) become_server(orders, arguments);
  for (const int stream : orders.streams) close(stream);
  supervise(server, signals, orders.connection);
}

}  // namespace
}  // namespace box::init

int main(int argc, char** argv) {
  if (argc == 2 && getpid() != 1 && strcmp(argv[1], box::init::kReport) == 0) box::init::report();
  box::init::run(argv + 1);
}
