#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "launcher/init/descriptor.hpp"

namespace box::init {

// Holds an IP address and a port. An IPv4 address has its IPv4-mapped form.
struct Endpoint {
  using Address = std::array<uint8_t, 16>;

  static constexpr Address kAnyV4{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF, 0, 0, 0, 0};
  static constexpr Address kLocalV4{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF, 127, 0, 0, 1};
  static constexpr Address kLocalV6{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};

  // Returns where connect() would lead with this `sockaddr`, or nothing if that is not an IP one.
  static std::optional<Endpoint> from(const void* socket_address, size_t size);
  // These return an empty endpoint if the socket has no such end.
  static Endpoint local_end(const Descriptor& socket);
  static Endpoint far_end(const Descriptor& socket);

  bool is_v4() const;
  bool is_loopback() const;
  // Returns true if the address is one that the gate gives to names.
  bool stands_for_name() const;
  int family() const;
  bool operator==(const Endpoint&) const = default;

  // These return a closed descriptor, with errno set, on failure. `type` is as for socket().
  Descriptor bind(int type) const;
  // A socket of AF_INET6 can reach an IPv4 address too.
  Descriptor connect(int socket_family, int type) const;
  // Sends the bytes here from a UDP socket. They are dropped if that can't be done at once.
  void send_datagram(int socket, std::string_view bytes) const;

  Address address{};
  uint16_t port = 0;
};

}  // namespace box::init
