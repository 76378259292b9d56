#include "cli/policy_suggest.hpp"

#include <fmt/format.h>

#include <set>

#include "base/json_string.hpp"

namespace box::cli {
namespace {

// Quoted as JSON, which is YAML too, since a client chose these words.
std::string list(std::string_view key, const std::set<std::string>& values) {
  std::string text = fmt::format("  {}:{}\n", key, values.empty() ? " []" : "");
  for (const std::string& value : values) text += "    - " + json::quote(value) + "\n";
  return text;
}

}  // namespace

std::string suggest_policy(const std::vector<PastRun>& runs) {
  Words ids;
  std::set<std::string> tools;
  std::set<std::string> hosts;
  std::set<std::string> fixed;
  bool needs_private = false;
  bool bridged = false;
  for (const PastRun& run : runs) {
    const json::View start(run.start);
    ids.push_back(json::quote(start["sandbox"].text()));
    bridged = bridged || start["network"].equals("bridge");
    for (const PastRun::Attempt& attempt : run.attempts) {
      if (!attempt.allowed) continue;
      if (!attempt.tool.empty()) {
        tools.insert(policy::Glob::literal(attempt.tool));
        continue;
      }
      hosts.insert(fmt::format("{}:{}", attempt.host, attempt.port));
      bool was_fixed = false;
      for (const std::string& entry : start["policy"]["network"]["add_host"].texts()) {
        if (cut(entry, ':').first != attempt.host) continue;
        fixed.insert(entry);
        was_fixed = true;
      }
      const auto address = policy::Address::parse(attempt.address);
      needs_private = needs_private || (!was_fixed && address &&
                                        policy::scope_of(*address) == policy::Scope::local_network);
    }
  }
  std::string text = fmt::format("# The tools and hosts used by {}.\ntools:\n{}network:\n",
                                 join(ids, ", "), list("allow", tools));
  if (bridged)
    return text +
           "  # The bridge keeps no record of hosts. Run with -n public to learn them.\n  mode: "
           "bridge\n";
  if (hosts.empty()) return text + "  mode: none\n";
  text += "  mode: allowlist\n" + list("allow", hosts);
  if (!fixed.empty()) text += list("add_host", fixed);
  return needs_private ? text + "  allow_private: true\n" : text;
}

}  // namespace box::cli
