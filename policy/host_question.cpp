#include "policy/host_question.hpp"

#include <fmt/format.h>

namespace box::policy {
namespace {

// Claude Code cuts each line of a question at the terminal's edge.
constexpr size_t kLongestLine = 70;
constexpr size_t kLongestTool = 50;

// Returns "" for a host that is public, or whose address is not known before the user's yes.
std::string warning_about(const NetworkAccess& access, const std::string& host) {
  for (const Address& address : access.known_addresses(host)) {
    if (address.is_loopback()) return "That is a local address: a service on your own machine.";
    if (scope_of(address) == Scope::local_network)
      return "That is a private address, on your local network.";
    if (scope_of(address) == Scope::special)
      return "That is a private, link-local or reserved address, as cloud metadata has.";
  }
  return "";
}

}  // namespace

std::string host_question(const NetworkAccess& access, const std::string& sandbox_name,
                          const HostRule& target, bool has_open_call, std::string_view tool) {
  const std::string whole = target.str();
  const bool is_long = whole.size() > kLongestLine;
  // The end of a name says whose it is, so that part must be seen.
  Strings lines{fmt::format("mcp-box: let the server '{}' {}?", sandbox_name,
                            target.port == 0 ? "look up this host, and reach it on ports 80 and 443"
                                             : "connect to this host"),
                is_long ? "…" + whole.substr(whole.size() - kLongestLine) : whole,
                warning_about(access, target.host)};
  const bool is_plain = !tool.empty() && tool.size() <= kLongestTool && is_made_of(tool, "_-./");
  lines.push_back(!has_open_call ? "No call is open."
                  : is_plain     ? fmt::format("The open call is to '{}'.", tool)
                                 : "A call is open; 'mcp-box logs' shows it.");
  if (is_long) lines.push_back("Its whole name is " + whole);
  std::erase(lines, "");
  return join(lines, "\n");
}

}  // namespace box::policy
