#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/loop/output.hpp"
#include "base/os/files.hpp"
#include "launcher/init/protocol.hpp"

namespace box::launcher {

// Returns the init's executable, which the build embeds.
std::string_view init_program();

// Holds our side of the init's one connection, and sends the init its orders. Destroying it ends
// the server.
class InitLink {
 public:
  // This gets whatever descriptors the init answers with, unchecked.
  using OnSockets = std::function<void(std::vector<Fd>)>;
  using Streams = std::array<Fd, init::kStreams>;

  // Puts the init and its socket in the folder, which is to be mounted at init::kFolder.
  InitLink(Loop& loop, const Path& folder, Streams streams, std::string entries,
           OnSockets on_sockets);

  bool is_connected() const { return connection_.has_value(); }

  // Returns true if the init saw its server killed, and so was not killed along with it. Call it
  // once the container has ended.
  bool saw_server_killed() const;

 private:
  void on_connection();
  void on_answer();

  Loop& loop_;
  Path socket_;
  Streams streams_;
  std::string entries_;
  OnSockets on_sockets_;
  Fd listener_;
  Fd answers_;  // This is a copy of the connection, for reading.
  std::optional<FdWatch> listening_;
  std::optional<Output> connection_;
};

}  // namespace box::launcher
