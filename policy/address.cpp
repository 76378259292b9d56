#include "policy/address.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <vector>

#include <cstring>
#include "base/text/text.hpp"
#include "base/text/units.hpp"

namespace box::policy {
namespace {

constexpr std::array<uint8_t, 12> kMapped{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

// Holds some address ranges, which are given in CIDR form with spaces between them.
class Ranges {
 public:
  explicit Ranges(std::string_view list) {
    for (const std::string& range : split(list, ' ')) {
      const auto [first, bits] = cut(range, '/');
      ranges_.emplace_back(Address::parse(first).value(),
                           parse_count(bits).value() + (contains(first, ":") ? 0 : 96));
    }
  }

  bool hold(const Address& address) const {
    return std::any_of(ranges_.begin(), ranges_.end(), [&](const auto& range) {
      for (size_t bit = 0; bit < range.second; ++bit) {
        if (((address.bytes[bit / 8] ^ range.first.bytes[bit / 8]) & (0x80U >> (bit % 8))) != 0)
          return false;
      }
      return true;
    });
  }

 private:
  std::vector<std::pair<Address, size_t>> ranges_;
};

}  // namespace

std::optional<Address> Address::parse(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::string terminated(text);
  Address address;
  if (::inet_pton(AF_INET6, terminated.c_str(), address.bytes.data()) == 1) return address;
  std::copy(kMapped.begin(), kMapped.end(), address.bytes.begin());
  if (::inet_pton(AF_INET, terminated.c_str(), &address.bytes[kMapped.size()]) == 1) return address;
  return std::nullopt;
}

bool Address::is_v4() const {
  return std::equal(kMapped.begin(), kMapped.end(), bytes.begin());
}

bool Address::is_loopback() const {
  static const Ranges loopback("127.0.0.0/8 ::1/128");
  return loopback.hold(*this);
}

uint32_t Address::v4_number() const {
  uint32_t number = 0;
  if (is_v4()) std::memcpy(&number, &bytes[kMapped.size()], sizeof number);
  return ntohl(number);
}

std::string Address::str() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return ::inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes[is_v4() ? kMapped.size() : 0],
                     text.data(), text.size());
}

std::vector<Address> loopback_addresses() {
  return {Address::parse("127.0.0.1").value(), Address::parse("::1").value()};
}

Scope scope_of(const Address& address) {
  static const Ranges nat64("64:ff9b::/96");
  static const Ranges special(
      "0.0.0.0/8 127.0.0.0/8 169.254.0.0/16 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 "
      "198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 "
      // Clouds' metadata services outside the link-local range.
      "100.100.100.200/32 168.63.129.16/32 fd00:ec2::/32 fd20:ce::254/128 "
      // Teredo and 6to4 carry an IPv4 address.
      "2001::/23 2001:db8::/32 2002::/16 3fff::/20");
  static const Ranges local(
      "10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.168.0.0/16 198.18.0.0/15 fc00::/7");
  static const Ranges unicast("0.0.0.0/0 2000::/3");
  if (nat64.hold(address)) {
    Address inner = address;
    std::copy(kMapped.begin(), kMapped.end(), inner.bytes.begin());
    return scope_of(inner);
  }
  if (special.hold(address)) return Scope::special;
  if (local.hold(address)) return Scope::local_network;
  return unicast.hold(address) ? Scope::global : Scope::special;
}

}  // namespace box::policy
