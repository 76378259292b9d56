#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/loop/output.hpp"
#include "base/os/files.hpp"
#include "launcher/docker/init_link.hpp"

namespace box::launcher {

// Hands the init the server's pipes through a Unix socket, and takes the gate's sockets from it.
class DirectLink final : public InitLink {
 public:
  // This gets whatever descriptors the init answers with, unchecked.
  using OnSockets = std::function<void(std::vector<Fd>)>;

  // Listens in the folder, which is to be mounted at init::kFolder.
  DirectLink(Loop& loop, const Path& folder, Streams streams, std::string entries,
             OnSockets on_sockets);

  bool is_connected() const override { return connection_.has_value(); }
  void end_server() override;
  bool finish() override;
  bool was_cut_short() const override { return false; }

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
