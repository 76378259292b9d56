#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/output.hpp"
#include "launcher/init/protocol.hpp"

namespace box::launcher {

// Our side of the init's one connection. Destroying it ends the server.
class InitLink {
 public:
  using Streams = std::array<Fd, init::kStreams>;

  // Puts the init and its socket in the folder, which is to be mounted at init::kFolder.
  InitLink(Loop& loop, const Path& folder, Streams streams, std::string entries);

 private:
  void on_connection();

  Loop& loop_;
  Path socket_;
  Streams streams_;
  std::string entries_;
  Fd listener_;
  std::optional<FdWatch> listening_;
  std::optional<Output> connection_;
};

}  // namespace box::launcher
