#include "policy/blocked.hpp"

#include <fmt/format.h>

#include "base/text/text.hpp"
#include "base/text/units.hpp"
#include "policy/host_rule.hpp"

namespace box::policy {

void Blocked::find_port_in(std::string_view text) {
  if (port != 0 || !reason.empty()) return;
  const std::string all = lower(text);
  const std::string wanted = host + ":";
  for (size_t at = all.find(wanted); at != std::string::npos; at = all.find(wanted, at + 1)) {
    if (at > 0 && is_made_of(all.substr(at - 1, 1), ".-_")) continue;
    const std::string_view rest = std::string_view(all).substr(at + wanted.size());
    const uint64_t found =
        parse_count(rest.substr(0, rest.find_first_not_of("0123456789"))).value_or(0);
    if (found == 0 || found > UINT16_MAX) continue;
    port = static_cast<uint16_t>(found);
    return;
  }
}

std::string hint_for(const std::vector<Blocked>& blocked, const std::string& sandbox_name) {
  Strings targets;
  Strings command{"mcp-box", "allow", sandbox_name};
  for (const Blocked& each : blocked) {
    if (!each.reason.empty()) continue;
    // A site often redirects from one of the web's two ports to the other.
    const bool is_site =
        is_web_port(each.port) && !is_literal(each.host) && each.host != kUsersMachine;
    const std::string rule = with_port(each.host, is_site ? 0 : each.port);
    if (has(targets, rule)) continue;
    targets.push_back(rule);
    command.push_back(rule);
  }
  if (targets.empty())
    return fmt::format("mcp-box blocked a connection during this call: {}.", blocked[0].reason);
  return fmt::format(
      "mcp-box blocked access to {} during this call; to allow it, ask the user to run: {}",
      join(targets, ", "), shell_line(command));
}

}  // namespace box::policy
