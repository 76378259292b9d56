#pragma once

#include <list>
#include <optional>
#include <string>

#include "base/loop/child.hpp"
#include "proxy/gate/publisher.hpp"
#include "sandbox/runtime/sandbox.hpp"

namespace box::sandbox {

// Does the host's part of a remote server's OAuth login, for one container. It publishes a port for
// the callback, and opens the link that the connector prints in the user's browser.
class BrowserLogin {
 public:
  // Takes a port of the host. Throws a Failure if none can be had.
  BrowserLogin(Loop& loop, Sandbox& sandbox);

  // Returns the variable that tells the connector that port.
  launcher::Variable port_variable() const;
  // `network` must report nothing once we are destroyed.
  void start(proxy::BoxNetwork& network) { publisher_->start(network); }
  // Takes the next part of the container's stderr.
  void read(std::string_view text);

 private:
  void open(const std::string& link);

  Loop& loop_;
  Sandbox& sandbox_;
  uint16_t port_ = 0;
  std::optional<proxy::Publisher> publisher_;
  std::string line_;
  std::list<Child> browsers_;
};

// Returns why the link may not be given to a browser, or "" if it may. The remote server chose it.
std::string reason_not_to_open(std::string_view link, const policy::NetworkAccess& network);

}  // namespace box::sandbox
