#pragma once

#include "launcher/init/descriptor.hpp"

namespace box::init {

// Says which of the server's system calls wait for the init.
enum class Supervised {
  set_id_modes,  // A call waits if it asks for a setuid or setgid bit.
  new_names,     // A call also waits if it can put a name into a folder.
};

// Installs a seccomp filter in this process and all that it starts, and returns the descriptor that
// receives their calls. The descriptor is closed, with errno set, on a kernel older than 5.19.
Descriptor install_syscall_filter(Supervised supervised);

}  // namespace box::init
