#include "base/os/unix_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include "base/error.hpp"
#include "base/os/system.hpp"

namespace box {
namespace {

sockaddr_un address_of(const std::string& text) {
  sockaddr_un address{.sun_family = AF_UNIX};
  text.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

}  // namespace

Fd listen_on_address(const std::string& address, const std::string& shown) {
  Fd listener = stream_socket(AF_UNIX);
  const sockaddr_un own = address_of(address);
  if (::bind(listener.get(), reinterpret_cast<const sockaddr*>(&own), sizeof own) != 0 ||
      ::listen(listener.get(), SOMAXCONN) != 0) {
    fail_with_errno("listen at " + shown);
  }
  return listener;
}

bool connect_to_address(const Fd& socket, const std::string& address) {
  const sockaddr_un peer = address_of(address);
  return ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&peer), sizeof peer) == 0;
}

}  // namespace box
