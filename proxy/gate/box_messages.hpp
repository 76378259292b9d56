#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

// This is what the gate and the init say to each other, one BoxMessage in each packet or frame. The
// init includes this header, so it needs nothing else of ours.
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
    query,       // On a shared stream, a DNS query from `address` and `port` follows this.
    // The gate sends these.
    take,         // The attempt `id` is to become a connection.
    refuse,       // The attempt `id` is to fail, as it would with no gate.
    expect_port,  // A rule now names `port`.
    dial,         // The init is to connect to `port` in the box.
    answer,       // On a shared stream, a DNS reply for `address` and `port` follows this.
  };

  // Takes a message off the front of the bytes. Returns nothing if they are too few.
  static std::optional<BoxMessage> take_from(std::string_view& bytes) {
    BoxMessage message;
    if (bytes.size() < sizeof message) return std::nullopt;
    std::memcpy(&message, bytes.data(), sizeof message);
    bytes.remove_prefix(sizeof message);
    return message;
  }
  std::string followed_by(std::string_view packet) const {
    return std::string(reinterpret_cast<const char*>(this), sizeof *this).append(packet);
  }

  Kind kind = Kind::hello;
  std::array<char, 69> name{};
  uint16_t port = 0;
  uint64_t id = 0;
  std::array<uint8_t, 16> address{};  // An IPv4 address has its IPv4-mapped form.
};

// Padding could show the box a few bytes of our memory, and could differ between two systems.
static_assert(std::has_unique_object_representations_v<BoxMessage>);

inline constexpr size_t kMaxQueryBytes = 1500;

}  // namespace box::proxy
