#pragma once

#include "launcher/init/endpoint.hpp"

namespace box::init {

// Asks the kernel whether something listens on a TCP port, as `ss` does. Binding the port to find
// out could make a server's own bind() fail, and reading /proc/net/tcp takes milliseconds.
class ListenerFinder {
 public:
  ListenerFinder();

  // Returns true if this kernel answers such questions.
  bool works() const;
  // Returns true if a connection to the endpoint would find a listener.
  bool finds(const Endpoint& endpoint) const;

 private:
  Descriptor socket_;
};

}  // namespace box::init
