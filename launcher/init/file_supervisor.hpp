#pragma once

#include <vector>

#include "launcher/init/call_listener.hpp"
#include "launcher/init/reserved_paths.hpp"

namespace box::init {

// Keeps the server from making a reserved path or a setuid file. A mount can't protect a name that
// does not exist, and placeholders would litter the user's project.
//
// The init carries out each allowed call itself, with the same uid and mounts as the server. If it
// only checked the path and let the call go on, another thread could change the path in between.
class FileSupervisor {
 public:
  // `calls` must outlive this. `undumpable` is the one process that may make itself so, or -1.
  FileSupervisor(const CallListener& calls, ReservedPaths reserved, pid_t undumpable)
      : calls_(calls), reserved_(std::move(reserved)), undumpable_(undumpable) {}

  void take_call(const seccomp_notif& request);

  // A call that opens a FIFO for writing waits until that has a reader.
  bool has_waiting_calls() const { return !waiting_.empty(); }
  void retry_waiting_calls();

 private:
  class Call;

  const CallListener& calls_;
  ReservedPaths reserved_;
  pid_t undumpable_;
  std::vector<seccomp_notif> waiting_;
  unsigned refusals_ = 0;
};

}  // namespace box::init
