#pragma once

#include <array>
#include <cstdint>

// This is what the gate and the init say to each other, one BoxMessage in each packet. The init
// includes this header, so it needs nothing else of ours.
namespace box::proxy {

// The gate answers look-ups with this many loopback addresses, from 127.64.0.1 on.
inline constexpr uint32_t kFirstNameAddress = 0x7F400001;
inline constexpr uint32_t kNameAddresses = 1U << 23U;

struct BoxMessage {
  enum class Kind : uint8_t {
    // The init sends these.
    hello,       // This comes first, and has the box's `name`.
    attempt,     // The connect() call `id` waits to reach `address` and `port`.
    connection,  // This carries the far end of a connection to `address` and `port`.
    dialed,      // This answers the `dial` with this `id`. It carries a socket, unless that failed.
    own_port,    // There was an attempt on `port`, but the box now listens there itself.
    // The gate sends these.
    take,         // The attempt `id` is to become a connection.
    refuse,       // The attempt `id` is to fail, as it would with no gate.
    expect_port,  // A rule now names `port`.
    dial,         // The init is to connect to `port` in the box.
  };

  Kind kind = Kind::hello;
  uint16_t port = 0;
  uint64_t id = 0;
  std::array<uint8_t, 16> address{};  // An IPv4 address has its IPv4-mapped form.
  std::array<char, 65> name{};
};

}  // namespace box::proxy
