#pragma once

#include <array>

#include "base/os/fd.hpp"
#include "launcher/init/protocol.hpp"

namespace box::launcher {

// Stands for our side of the transport to a container's init. Destroying it ends the server.
class InitLink {
 public:
  // These are the server's ends of the pipes for its stdin, stdout and stderr.
  using Streams = std::array<Fd, init::kStreams>;

  virtual ~InitLink() = default;

  // Returns true once the init has been heard from.
  virtual bool is_connected() const = 0;
  // Has the init send the server SIGTERM, and kill it a moment later.
  virtual void end_server() = 0;
  // Takes in the last that the init sent, once the container has ended. Returns true if the init
  // saw its server killed, and so was not killed along with it.
  virtual bool finish() = 0;
  // After finish(), returns true if the engine's stream ended before the init was done with it.
  virtual bool was_cut_short() const = 0;
};

}  // namespace box::launcher
