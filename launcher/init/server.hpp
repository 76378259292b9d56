#pragma once

#include <sys/types.h>

#include "launcher/init/host_link.hpp"
#include "launcher/init/syscall_filter.hpp"

namespace box::init {

// Holds the server's first process, which waits to run its command until release().
class Server {
 public:
  // Starts the process, and closes our copies of its streams. `arguments` go after the ordered
  // command's own.
  Server(const Orders& orders, Streams streams, char** arguments);

  pid_t id() const { return id_; }
  // Has the process install a filter. Returns its listener, which is closed if that failed.
  Descriptor supervise(Supervised supervised) const;
  void release() { link_ = Descriptor(); }

 private:
  pid_t id_;
  Descriptor link_;
};

}  // namespace box::init
