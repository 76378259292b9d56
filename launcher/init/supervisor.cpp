#include "launcher/init/supervisor.hpp"

#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <utility>

#include "launcher/init/syscall_filter.hpp"
#include "launcher/init/system.hpp"

namespace box::init {
namespace {

constexpr unsigned kGraceSeconds = 2;
constexpr int kSignalStatusBase = 128;
constexpr int kRetryMilliseconds = 10;
// After the server's end, what it has written to its connections gets this long to leave.
constexpr int kTrafficMilliseconds = 1000;

// Returns milliseconds since some fixed moment.
int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
}

}  // namespace

void Supervisor::run() {
  const HostLink& host = parts_.host;
  while (!status_ || host.holds_output() || (host.holds_traffic() && now() < traffic_deadline_))
    turn();
  exit();
}

void Supervisor::exit() const {
  _exit(status_.value_or(kSignalStatusBase + SIGKILL));
}

void Supervisor::turn() {
  const auto& [server, signals, host, calls, files, network] = parts_;
  watched_ = {{.fd = signals, .events = POLLIN},
              {.fd = has_calls_ ? calls.descriptor() : -1, .events = POLLIN}};
  const size_t host_start = watched_.size();
  host.add_wanted_events(watched_);
  const size_t network_start = watched_.size();
  network.add_wanted_events(watched_);
  const bool needs_timer =
      files.has_waiting_calls() || network.needs_timer() || (status_ && now() < traffic_deadline_);
  if (poll(watched_.data(), watched_.size(), needs_timer ? kRetryMilliseconds : -1) < 0 &&
      errno != EINTR)
    exit();

  if (files.has_waiting_calls() && now() >= next_retry_) {
    files.retry_waiting_calls();
    next_retry_ = now() + kRetryMilliseconds;
  }
  const std::span<const pollfd> events(watched_);
  const bool gate_has_news = host.work(events.subspan(host_start, network_start - host_start));
  const auto has_event = [](const pollfd& each) { return each.revents != 0; };
  if (gate_has_news || network.needs_timer() ||
      std::ranges::any_of(events.subspan(network_start), has_event))
    network.work(now());
  if (const auto call = (events[1].revents & POLLIN) != 0 ? calls.receive() : std::nullopt)
    is_about_network(*call) ? network.take_call(*call) : files.take_call(*call);
  if ((events[1].revents & POLLHUP) != 0) has_calls_ = false;
  if (host.wants_end() && !std::exchange(is_ending_, true)) {
    kill(-1, SIGTERM);
    alarm(kGraceSeconds);
  }
  if (events[0].revents != 0) take_signal();
}

void Supervisor::take_signal() {
  signalfd_siginfo signal{};
  if (read(parts_.signals, &signal, sizeof signal) != sizeof signal) return;
  if (signal.ssi_signo == SIGCHLD) {
    reap();
  } else if (signal.ssi_code == SI_KERNEL && signal.ssi_signo == SIGALRM) {
    exit();
  } else if (signal.ssi_code == SI_USER && signal.ssi_pid == 0) {  // From outside the container.
    kill(parts_.server, static_cast<int>(signal.ssi_signo));
  }
}

void Supervisor::reap() {
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended != parts_.server) continue;
    if (WIFSIGNALED(status)) parts_.host.report_server_killed();
    status_ = WIFSIGNALED(status) ? kSignalStatusBase + WTERMSIG(status) : WEXITSTATUS(status);
    traffic_deadline_ = now() + kTrafficMilliseconds;
    // Its children would keep its pipes open.
    kill(-1, SIGKILL);
  }
}

}  // namespace box::init
