#include "policy/blocked.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/text/text.hpp"
#include "base/text/units.hpp"
#include "policy/host_rule.hpp"

namespace box::policy {

void Blocked::find_port_in(std::string_view text) {
  if (port != 0 || cause == Cause::forbidden) return;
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

void BlockedAttempts::note(Blocked blocked) {
  constexpr size_t kMost = 5;
  std::erase_if(all_, [&](const Blocked& earlier) {
    return earlier.host == blocked.host && earlier.port == blocked.port;
  });
  if (blocked.cause != Blocked::Cause::none && all_.size() < kMost)
    all_.push_back(std::move(blocked));
}

std::string BlockedAttempts::hint(const std::string& sandbox_name, std::string_view when) const {
  using Cause = Blocked::Cause;
  Strings targets;
  Strings command{"mcp-box", "allow", sandbox_name};
  Strings rules;
  for (const Blocked& each : all_) {
    if (each.cause == Cause::forbidden) continue;
    // A site often redirects from one of the web's two ports to the other.
    const bool is_site =
        is_web_port(each.port) && !is_literal(each.host) && each.host != kUsersMachine;
    const std::string rule = with_port(each.host, is_site ? 0 : each.port);
    if (has(rules, rule)) continue;
    rules.push_back(rule);
    const auto address = Address::parse(each.host);
    const bool is_private = address && scope_of(*address) != Scope::global;
    targets.push_back(is_private ? rule + " (not a public address)" : rule);
  }
  if (rules.empty())
    return fmt::format("mcp-box blocked {} {}: {}.", all_[0].what, when, all_[0].reason);
  append(command, rules);
  const auto count = [&](Cause cause) { return std::ranges::count(all_, cause, &Blocked::cause); };
  const char* advice =
      count(Cause::held) > 0
          ? ", as the user has yet to answer its question; try again once they have, or have run"
      : count(Cause::unpermitted) == 0
          ? ", as the user declined it; only if they change their mind should they run"
          : "; to allow it, ask the user to run";
  return fmt::format("mcp-box blocked access to {} {}{}: {}", join(targets, ", "), when, advice,
                     shell_line(command));
}

}  // namespace box::policy
