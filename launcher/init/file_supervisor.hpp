#pragma once

#include <linux/seccomp.h>

#include <vector>

#include "launcher/init/descriptor.hpp"
#include "launcher/init/reserved_paths.hpp"

namespace box::init {

// Keeps the server from making a reserved path or a setuid file. A mount can't protect a name that
// does not exist, and placeholders would litter the user's project.
//
// The init carries out each allowed call itself, with the same uid and mounts as the server. If it
// only checked the path and let the call go on, another thread could change the path in between.
class FileSupervisor {
 public:
  // `listener` comes from install_syscall_filter(). If it is closed, there is nothing to supervise.
  // `undumpable` is the one process that may make itself so, or -1.
  FileSupervisor(Descriptor listener, ReservedPaths reserved, pid_t undumpable);

  // This descriptor is readable while a call is waiting.
  int listener() const { return listener_.get(); }
  void answer_next_call();

  // A call that opens a FIFO for writing waits until that has a reader.
  bool has_waiting_calls() const { return !waiting_.empty(); }
  void retry_waiting_calls();

 private:
  class Call;

  Descriptor listener_;
  ReservedPaths reserved_;
  pid_t undumpable_;
  std::vector<seccomp_notif> waiting_;
  unsigned refusals_ = 0;
};

}  // namespace box::init
