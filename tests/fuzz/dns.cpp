#include "proxy/gate/dns.hpp"

#include "policy/network.hpp"
#include "tests/fuzz/support.hpp"

namespace box::fuzz {

void run(std::string_view input) {
  const auto query = proxy::DnsQuery::parse(input);
  if (!query) return;
  for (const std::string& answer :
       {query->answer(0x7F000002), query->answer(std::nullopt), query->no_such_name(),
        query->relay(""),
        query->as_datagram(query->relay(query->answer(1) + std::string(input)))}) {
    require(answer.size() <= 512 && answer.substr(0, 2) == input.substr(0, 2),
            "an answer fits, and has its query's id");
    require(!proxy::DnsQuery::parse(answer), "an answer is never answered");
  }
  if (const auto name = policy::host_name(query->name))
    require(is_made_of(*name, "._-") && policy::host_name(*name) == name,
            "a host's name is plain, and has one spelling");
}

}  // namespace box::fuzz
