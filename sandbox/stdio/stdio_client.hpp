#pragma once

#include <optional>
#include <vector>

#include "proxy/transport/peer.hpp"
#include "sandbox/runtime/service.hpp"
#include "sandbox/stdio/exit_drain.hpp"

namespace box::sandbox {

// The client on mcp-box's own stdin and stdout, in front of a Service. It decides what the client's
// leaving and a signal mean, and when the process may exit.
class StdioClient {
 public:
  StdioClient(Loop& loop, size_t max_message);

  // The service writes to this port, and posts these events.
  proxy::ClientPort& port() { return peer_; }
  Service::Events events();

  // Runs the loop until the service has ended and the client has its answers.
  launcher::Ending run(Service& service);
  // Stops the service, and from then on waits only a moment for a client that is not reading.
  void interrupt(int status, const std::string& why);

 private:
  void on_change();
  void on_ended(const launcher::Ending& ending);
  void abort(const std::string& problem);

  Loop& loop_;
  Service* service_ = nullptr;
  const bool input_is_file_;
  proxy::Peer peer_;
  Timer open_calls_wait_;
  std::vector<SignalWatch> signals_;
  bool has_left_ = false;
  bool is_interrupted_ = false;
  launcher::Ending ending_;
  std::optional<ExitDrain> exit_drain_;  // It has a value once the service has ended.
};

}  // namespace box::sandbox
