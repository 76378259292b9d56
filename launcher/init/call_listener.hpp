#pragma once

#include <linux/seccomp.h>

#include <cstdint>
#include <optional>

#include "launcher/init/descriptor.hpp"

namespace box::init {

// Receives and answers the server's system calls that the filter holds. A process can have only
// one, so files and the network share it. Each call is known by its notification's `id`.
class CallListener {
 public:
  // `listener` comes from install_syscall_filter(). If it is closed, no call ever comes.
  explicit CallListener(Descriptor listener);

  // This descriptor is readable while a call is waiting.
  int descriptor() const { return listener_.get(); }
  std::optional<seccomp_notif> receive() const;
  // Returns false if the caller has been killed or interrupted.
  bool is_waiting(uint64_t id) const;

  // The call returns this result, or fails if it is a negative errno.
  void answer(uint64_t id, int result) const;
  // The kernel carries out the call itself.
  void let_through(uint64_t id) const;
  // Gives the caller a copy of the descriptor, under `number` unless that is negative. Returns the
  // copy's number, or a negative errno. Of `flags`, only O_CLOEXEC counts.
  int give(uint64_t id, const Descriptor& given, int flags, int number = -1) const;

 private:
  Descriptor listener_;
};

}  // namespace box::init
