#include "launcher/init/host_link.hpp"

#include <sys/socket.h>

#include "launcher/init/endpoint.hpp"
#include "launcher/init/system.hpp"

namespace box::init {

BoxMessage hello() {
  BoxMessage message;
  gethostname(message.name.data(), message.name.size() - 1);
  return message;
}

Descriptor name_server_socket(const Orders& orders) {
  constexpr uint16_t kDnsPort = 53;
  if (!orders.has(Tag::gate)) return {};
  Descriptor socket = Endpoint{Endpoint::kLocalV4, kDnsPort}.bind(SOCK_DGRAM | SOCK_NONBLOCK);
  if (!socket) die("open the gate's port 53");
  return socket;
}

}  // namespace box::init
