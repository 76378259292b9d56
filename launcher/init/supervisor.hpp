#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "launcher/init/file_supervisor.hpp"
#include "launcher/init/network_watch.hpp"

namespace box::init {

// Runs the init's loop, from the server's start until all that it wrote has been passed on.
class Supervisor {
 public:
  struct Parts {
    pid_t server;
    int signals;  // This is a signalfd for every signal.
    HostLink& host;
    const CallListener& calls;
    FileSupervisor& files;
    NetworkWatch& network;
  };

  explicit Supervisor(const Parts& parts) : parts_(parts) {}

  // Ends the process with the server's status. The kernel then kills whatever is left.
  [[noreturn]] void run();

 private:
  void turn();
  void take_signal();
  void reap();
  [[noreturn]] void exit() const;

  Parts parts_;
  std::vector<pollfd> watched_;
  bool has_calls_ = true;
  bool is_ending_ = false;
  int64_t next_retry_ = 0;
  std::optional<int> status_;  // This has a value once the server has ended.
  int64_t traffic_deadline_ = 0;
};

}  // namespace box::init
