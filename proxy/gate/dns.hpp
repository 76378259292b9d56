#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace box::proxy {

// A query from the box's resolver, and the replies to it (RFC 1035).
struct DnsQuery {
  // Returns nothing unless the packet is a standard query with one plain question.
  static std::optional<DnsQuery> parse(std::string_view packet);

  bool wants_v4() const { return type == 1; }
  // Resolvers ask for an IPv6 address, and some for HTTPS details, beside each IPv4 one.
  bool accompanies_v4_query() const { return type == 28 || type == 65; }

  // With no address, the reply says that the name exists but has no record of this type.
  std::string answer(std::optional<uint32_t> address) const;
  std::string no_such_name() const;

  std::string name;  // This is the name as sent, with dots between its labels.
  size_t type = 0;
  std::string header_and_question;
};

}  // namespace box::proxy
