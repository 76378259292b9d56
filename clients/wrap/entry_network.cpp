#include "clients/wrap/entry_network.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clients/wrap/entry_hosts.hpp"
#include "config/run_options.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::clients {
namespace {

using config::kRun;

void remove_network_options(config::Options& options) {
  for (const config::Option& option : {kRun.network, kRun.allow_host, kRun.add_host})
    options.remove(option);
}

// An option would override the policy, so the entry gets none.
EntryNetwork leave_to_policy(config::Options& own, const Strings& hosts,
                             const policy::NetworkAccess& access) {
  remove_network_options(own);
  EntryNetwork network{.reach = {access.is_sealed() ? "no network" : "the policy's hosts"}};
  for (const std::string& host : hosts) {
    const auto rule = policy::HostRule::parse(host, "");
    if (access.mode != policy::NetworkMode::bridge &&
        access.check_port(rule.host, rule.port == 0 ? 443 : rule.port))
      network.notes.push_back(fmt::format("it may need {}, which your policy doesn't allow", host));
  }
  return network;
}

}  // namespace

EntryNetwork EntryNetwork::settle(config::Options& own, const Strings& hosts,
                                  const Strings& policies, bool are_hosts_known) {
  if (own.one(kRun.network) == "none") {
    remove_network_options(own);
    own.add(kRun.network, "none");
    return {.reach = {"no network"}};
  }
  const policy::NetworkAccess of_policy =
      sandbox::stack_policies(policies, {}, nullptr).policy().network;
  if (!of_policy.chosen_by.empty()) return leave_to_policy(own, hosts, of_policy);

  if (!are_hosts_known && !own.has(kRun.network)) own.add(kRun.network, "ask");
  for (const std::string& host : hosts) {
    if (!has(own.all(kRun.allow_host), host)) own.add(kRun.allow_host, host);
  }
  if (!own.has(kRun.network) && !own.has(kRun.allow_host)) return {.reach = {"no network"}};
  if (std::ranges::any_of(hosts, has_private_name)) own.add(kRun.allow_private);
  EntryNetwork network{.reach = own.all(kRun.allow_host)};
  if (std::erase(network.reach, "*") > 0 || own.one(kRun.network) == "public")
    network.reach.emplace_back("the public web");
  if (own.one(kRun.network) == "ask")
    network.reach.emplace_back(network.reach.empty() ? "hosts, if you agree"
                                                     : "others, if you agree");
  return network;
}

}  // namespace box::clients
