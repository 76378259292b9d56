#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace box::proxy {

// Sends the reply to one query.
using DnsReply = std::function<void(const std::string& packet)>;

// A query from the box's resolver, and the replies to it (RFC 1035).
struct DnsQuery {
  // Returns nothing unless the packet is a standard query with one plain question.
  static std::optional<DnsQuery> parse(std::string_view packet);

  bool wants_v4() const { return type == 1; }
  // Resolvers ask for an IPv6 address, and some for HTTPS details, beside each IPv4 one.
  bool accompanies_v4_query() const { return type == 28 || type == 65; }
  bool wants_pointer() const { return type == 12; }
  // Returns "SRV" or "TXT" for the types that are passed on to a real name server, or else "".
  std::string_view relayed_type() const { return type == 33 ? "SRV" : type == 16 ? "TXT" : ""; }

  // With no address, the reply says that the name exists but has no record of this type.
  std::string answer(std::optional<uint32_t> address) const;
  std::string no_such_name() const;
  // Returns a real name server's reply to the same question as the reply to this query. If that is
  // missing or is for another question, the reply says that the server failed.
  std::string relay(std::string reply) const;
  // Returns the reply, or if it is too large for UDP, one that tells the asker to use TCP.
  std::string as_datagram(const std::string& reply) const;

  std::string name;  // This is the name as sent, with dots between its labels.
  size_t type = 0;
  std::string header_and_question;
};

}  // namespace box::proxy
