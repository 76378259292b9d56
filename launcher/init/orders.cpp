#include "launcher/init/orders.hpp"

#include <sys/un.h>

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

std::vector<char*> Orders::list(Tag tag) const {
  std::vector<char*> texts;
  for (char* entry = entries.get(); entry < entries.get() + size; entry += strlen(entry) + 1) {
    if (*entry == static_cast<char>(tag)) texts.push_back(entry + 1);
  }
  return texts;
}

}  // namespace box::init
