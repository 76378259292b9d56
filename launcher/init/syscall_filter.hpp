#pragma once

#include <linux/seccomp.h>

#include "launcher/init/descriptor.hpp"

namespace box::init {

// Says which of the server's system calls wait for the init.
struct Supervised {
  enum class Files {
    none,
    set_id_modes,  // A call waits if it asks for a setuid or setgid bit.
    new_names,     // A call also waits if it can put a name into a folder.
  };

  Files files = Files::none;
  bool connections = false;
};

// Installs a seccomp filter in this process and all that it starts, and returns the descriptor that
// receives their calls. The descriptor is closed, with errno set, if the kernel or the engine won't
// have that. Files take Linux 5.19.
Descriptor install_syscall_filter(Supervised supervised);

// Returns false for a 32-bit program's call, whose number and arguments we don't read.
bool is_native(const seccomp_notif& request);
bool is_about_network(const seccomp_notif& request);

}  // namespace box::init
