#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// As much of RFC 1035 as a stub resolver needs from us.
namespace box::proxy {

struct DnsQuery {
  // Nothing unless it is a standard query with one plain question.
  static std::optional<DnsQuery> parse(std::string_view packet);

  bool wants_v4() const { return type == 1; }
  // Resolvers ask for an IPv6 address, and some for HTTPS details, beside each IPv4 one.
  bool is_companion() const { return type == 28 || type == 65; }

  // With no address, the name exists but has no record of this type.
  std::string answer(std::optional<uint32_t> address) const;
  std::string no_such_name() const;

  std::string name;  // As sent, with dots between its labels.
  size_t type = 0;
  std::string header_and_question;
};

}  // namespace box::proxy
