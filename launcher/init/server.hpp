#pragma once

#include <sys/types.h>

#include "launcher/init/file_supervisor.hpp"
#include "launcher/init/orders.hpp"

namespace box::init {

// Holds the server's first process, and the supervisor of its system calls.
struct Server {
  pid_t id;
  FileSupervisor files;
};

// Starts the ordered command, with `arguments` after its own, and closes our copies of its streams.
Server start_server(const Orders& orders, char** arguments);

}  // namespace box::init
