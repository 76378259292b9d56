#include <fmt/format.h>

#include <algorithm>

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/manage/grants.hpp"

namespace box::cli {
namespace {

constexpr Option kListGrants{"list", "", "show the grants of NAME, or of every server"};
constexpr Option kRemoveGrants{"remove", "", "take these grants back, or a 'never'"};
constexpr Option kGranteeWorkspace{.name = "workspace",
                                   .value = "DIR",
                                   .help = "the server of that name in this workspace",
                                   .letter = 'w'};

int list_grants(const Invocation& given) {
  if (given.operands.size() > 1 || given.options.has(kRemoveGrants))
    throw UsageError("--list takes only a NAME; drop the rest");
  Strings problems;
  std::vector<config::GrantFile> files = config::GrantFile::all(problems);
  if (!given.operands.empty()) {
    const Strings keys = strings_of(sandbox::find_grantees(given.operands[0], given.options),
                                    [](const auto& grantee) { return grantee.owner.key(); });
    std::erase_if(files, [&](const auto& file) { return !has(keys, file.owner().key()); });
  }
  for (const std::string& problem : problems) say("warning: " + problem);
  std::vector<Strings> rows{{"NAME", "HOST", "ANSWER", "SERVER", "PLACE"}};
  for (const config::GrantFile& file : files) {
    const config::Owner& owner = file.owner();
    const policy::Grants grants = file.read();
    for (const auto* rules : {&grants.allow, &grants.never}) {
      for (const policy::HostRule& rule : *rules) {
        rows.push_back({owner.name, rule.str(), rules == &grants.allow ? "allow" : "never",
                        owner.server, owner.place()});
      }
    }
  }
  if (rows.size() == 1) say("there are no grants");
  if (rows.size() > 1) print_rows(rows, given.options);
  return 0;
}

int allow(const Invocation& given) {
  if (given.options.has(kListGrants)) return list_grants(given);
  if (given.operands.size() < 2)
    throw UsageError("give a server's name and a host, as in: mcp-box allow github api.github.com");
  std::vector<policy::HostRule> hosts;
  for (const std::string& typed : std::span(given.operands).subspan(1))
    hosts.push_back(policy::HostRule::parse(typed, "allow"));
  const bool removes = given.options.has(kRemoveGrants);
  if (!removes) sandbox::check_against_floor(hosts);
  const sandbox::Grantee grantee =
      sandbox::choose_grantee(given.operands[0], given.options, hosts[0], removes);
  const config::Owner& owner = grantee.owner;
  config::GrantFile(owner).update([&](policy::Grants& grants) {
    for (const policy::HostRule& host : hosts) {
      if (!removes) {
        grants.add(host);
      } else if (!grants.remove(host)) {
        throw UsageError(fmt::format("{} has no grant for {}; 'mcp-box allow --list' shows them",
                                     owner.name, host.str()));
      }
    }
  });
  const Strings live = sandbox::announce_grants(grantee);
  const bool is_shut = !removes && !grantee.why_shut.empty();
  print(printable(
            fmt::format("{} {} for {}{}{}", removes ? "removed" : "allowed",
                        join(strings_of(hosts, &policy::HostRule::str), ", "), owner.name,
                        owner.place().empty() ? "" : " in " + owner.place(),
                        live.empty() || is_shut ? "" : "; in force now in " + join(live, ", "))) +
        "\n");
  for (const policy::HostRule& host : hosts) {
    const auto address = policy::Address::parse(host.host);
    if (!removes && address && scope_of(*address) == policy::Scope::special)
      say(fmt::format("warning: {} is a link-local or reserved address, as cloud metadata has",
                      host.host));
  }
  if (is_shut)
    say(fmt::format("warning: no grant applies to {}, as {}", owner.name, grantee.why_shut));
  return 0;
}

}  // namespace

Subcommand allow_command() {
  return {.name = "allow",
          .synopsis = "NAME HOST[:PORT]... [--remove] | --list [NAME]",
          .summary = "Let a server reach a host from now on, with no restart",
          .options = {kListGrants, kRemoveGrants, kGranteeWorkspace, config::kFileOption,
                      config::kTrustOption, kJsonOption},
          .max_operands = kAnyNumber,
          .run = allow};
}

}  // namespace box::cli
