#include "launcher/init/orders.hpp"

#include <sys/socket.h>
#include <sys/un.h>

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
  iovec part{&header, sizeof header};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof orders.streams)> control{};
  msghdr message{.msg_iov = &part,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  errno = EPROTO;
  const ssize_t count = recvmsg(orders.connection, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC);
  const cmsghdr* passed = CMSG_FIRSTHDR(&message);
  if (count != sizeof header || passed == nullptr ||
      passed->cmsg_len != CMSG_LEN(sizeof orders.streams)) {
    die("receive the server's stdio");
  }
  memcpy(orders.streams.data(), CMSG_DATA(passed), sizeof orders.streams);

  orders.size = header.size;
  orders.entries = allocate<char>(size_t{header.size} + 1);
  if (recv(orders.connection, orders.entries, header.size, MSG_WAITALL) != header.size) {
    die("receive the server's command");
  }
  return orders;
}

char** Orders::list(Tag tag, char** more) const {
  size_t more_count = 0;
  while (more != nullptr && more[more_count] != nullptr) ++more_count;
  // An entry takes at least two bytes.
  char** texts = allocate<char*>(size / 2 + more_count + 1);
  size_t count = 0;
  for (char* entry = entries; entry < entries + size; entry += strlen(entry) + 1) {
    if (*entry == static_cast<char>(tag)) texts[count++] = entry + 1;
  }
  for (size_t at = 0; at < more_count; ++at) texts[count++] = more[at];
  return texts;
}

}  // namespace box::init
