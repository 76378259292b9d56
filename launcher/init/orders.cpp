#include "launcher/init/orders.hpp"

#include <netinet/in.h>
#include <sys/un.h>

#include <cstdlib>

#include "base/os/passing.hpp"
#include "launcher/init/system.hpp"

namespace box::init {
namespace {

int connect_to_host() {
  sockaddr_un address{.sun_family = AF_UNIX};
  memcpy(address.sun_path, kSocket, strlen(kSocket) + 1);
  const int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(connection, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    die("reach mcp-box, which --transport attach does without");
  }
  return connection;
}

int bind_socket(int type, in_addr_t host, const char* port) {
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<uint16_t>(atoi(port))),
                            .sin_addr = {htonl(host)}};
  const int bound = socket(AF_INET, type | SOCK_CLOEXEC, 0);
  if (bind(bound, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      (type == SOCK_STREAM && listen(bound, SOMAXCONN) != 0)) {
    die("open the gate's port ", port);
  }
  return bound;
}

}  // namespace

Orders receive_orders() {
  Orders orders{.connection = connect_to_host()};
  Header header{};
  errno = EPROTO;
  const Received received = receive_with_descriptors(orders.connection, &header, sizeof header);
  if (received.size != sizeof header || received.count != kStreams)
    die("receive the server's stdio");
  memcpy(orders.streams.data(), received.descriptors.data(), sizeof orders.streams);

  orders.size = header.size;
  orders.entries = std::make_unique<char[]>(size_t{header.size} + 1);
  if (recv(orders.connection, orders.entries.get(), header.size, MSG_WAITALL) != header.size) {
    die("receive the server's command");
  }
  return orders;
}

void pass_gate_sockets(const Orders& orders) {
  const std::vector<char*> ports = orders.list(Tag::port);
  if (ports.empty()) return;
  std::vector sockets{bind_socket(SOCK_DGRAM, INADDR_LOOPBACK, "53")};
  // These listen on every loopback address, as each name gets its own.
  for (const char* port : ports) {
    if (sockets.size() < kMaxPassed) sockets.push_back(bind_socket(SOCK_STREAM, INADDR_ANY, port));
  }
  char byte = 0;
  if (!send_with_descriptors(orders.connection, &byte, 1, sockets)) die("pass the gate's sockets");
  for (const int socket : sockets) close(socket);
}

std::vector<char*> Orders::list(Tag tag) const {
  std::vector<char*> texts;
  for (char* entry = entries.get(); entry < entries.get() + size; entry += strlen(entry) + 1) {
    if (*entry == static_cast<char>(tag)) texts.push_back(entry + 1);
  }
  return texts;
}

}  // namespace box::init
