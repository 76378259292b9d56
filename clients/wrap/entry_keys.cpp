#include "clients/wrap/entry_keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "clients/wrap/entry_variables.hpp"
#include "config/run_options.hpp"
#include "launcher/mounts/certificates.hpp"
#include "proxy/gate/keys/keyring.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::clients {
namespace {

using config::kRun;

Strings names_given_to(const config::Options& options, const config::Option& option) {
  return strings_of(options.all(option),
                    [](const std::string& typed) { return cut(typed, '=').first; });
}

Strings declared_secrets(const config::Options& options) {
  Strings names = names_given_to(options, kRun.secret);
  append(names, names_given_to(options, kRun.optional_secret));
  return names;
}

// The gate verifies hosts by its own lights, and shows the server a certificate of its own.
bool is_tls_setting(const std::string& name) {
  const std::string small = lower(name);
  return has(launcher::certificate_variables(), name) || contains(small, "ssl") ||
         contains(small, "tls") || contains(small, "cert") || contains(small, "insecure");
}

bool is_given_as(const profiles::KnownKey& key, const std::string& secret, const Strings& args) {
  return has(key.names, secret) || std::ranges::any_of(named_values_in(args), [&](const auto& arg) {
           return has(key.names, arg.first) && (contains(arg.second, "{secret:" + secret + "}") ||
                                                contains(arg.second, "${" + secret + "}"));
         });
}

// Throws a UsageError that says why the hosts are not certain, or could not be given the key.
Strings hosts_for(const profiles::KnownKey& key, const NamedValues& given) {
  NamedValues settings = given;
  std::erase_if(settings, [&](const auto& each) { return !has(key.host_settings, each.first); });
  Strings hosts = hosts_named_in(settings);
  for (const auto& [name, value] : settings) {
    if (contains(value, "$") || contains(value, "{env:"))
      throw UsageError("its host comes from a variable");
    if (!name.empty() && !value.empty() && hosts_named_in({{name, value}}).empty())
      throw UsageError(fmt::format("its host is not clear from {}", name));
    if (lower(value).starts_with("http://") && !std::ranges::all_of(hosts, [](const auto& host) {
          return has({"localhost", "host.docker.internal"}, cut(host, ':').first);
        }))
      throw UsageError("it is sent in plain HTTP");
  }
  // A service's own address leads on to its other hosts, such as its regions.
  const auto is_usual = [&](const std::string& host) {
    return !key.hosts.empty() && (host == key.hosts[0] || host.ends_with("." + key.hosts[0]));
  };
  if (std::ranges::all_of(hosts, is_usual)) {
    std::erase_if(hosts, [&](const std::string& host) { return has(key.hosts, host); });
    append(hosts, key.hosts);
  }
  if (hosts.empty()) throw UsageError("the entry names no host for it");
  return hosts;
}

// Throws a UsageError if the entry has a setting with which a bound key might not work.
void check_settings(const std::vector<profiles::KnownKey>& known, const NamedValues& given) {
  for (const auto& setting : given) {
    if (is_tls_setting(setting.first)) throw UsageError("the entry sets " + setting.first);
    const auto is_known = [&](const profiles::KnownKey& key) {
      return has(key.host_settings, setting.first);
    };
    const std::string name = lower(setting.first);
    const bool names_host =
        name.ends_with("host") || name.ends_with("url") || !hosts_named_in({setting}).empty();
    if (names_host && !setting.second.empty() && std::ranges::none_of(known, is_known))
      throw UsageError("the entry names a further host, to which it may be sent");
  }
}

// A binding also allows its host, which must not widen what a policy has chosen.
void check_policy(const Strings& hosts, const Strings& policies) {
  const policy::NetworkAccess access =
      sandbox::stack_policies(policies, {}, nullptr).policy().network;
  if (access.chosen_by.empty()) return;
  for (const std::string& host : hosts) {
    const auto rule = policy::HostRule::parse(host, "");
    if (!access.gated() || access.check_port(rule.host, rule.port == 0 ? 443 : rule.port))
      throw UsageError("your policy has no gate that allows " + host);
  }
}

// Throws a UsageError if the entry shows that `run` would refuse to bind this value.
void check_value(const std::string& secret, const EntryKeys& entry, const Strings& bound) {
  const std::string& written = entry.env.at(secret);
  const std::string value = entry.client.expand(written).value_or("");
  proxy::Keyring keyring({{.name = secret}});
  try {
    if (!value.empty()) keyring.admit(secret, value);
  } catch (const UsageError&) {
    throw UsageError("it is too short for a placeholder");
  }
  for (const auto& [name, text] : entry.env) {
    if (!written.empty() && !has(bound, name) && contains(text, written))
      throw UsageError(name + " has the same value");
  }
}

// Holds a secret whose hosts are certain.
struct Candidate {
  std::string secret;
  Strings hosts;
  Strings places;
};

}  // namespace

Strings EntryKeys::bind(const std::vector<profiles::KnownKey>& known,
                        config::Options& options) const {
  if (options.one(kRun.network) == "none") return {};
  Strings notes;
  const auto leave_in_box = [&](const std::string& secret, const UsageError& reason) {
    notes.push_back(fmt::format("the box holds {}, as {}; --secret-for may still work for it",
                                secret, reason.what()));
  };
  std::vector<Candidate> candidates;
  for (const std::string& secret : declared_secrets(options)) {
    const auto key = std::ranges::find_if(
        known, [&](const auto& each) { return is_given_as(each, secret, args); });
    if (key == known.end()) continue;
    try {
      check_settings(known, given);
      const Strings hosts = hosts_for(*key, given);
      check_policy(hosts, policies);
      candidates.push_back({secret, hosts, key->places});
    } catch (const UsageError& reason) {
      leave_in_box(secret, reason);
    }
  }
  for (const auto& [secret, hosts, places] : candidates) {
    try {
      if (env.contains(secret))
        check_value(secret, *this, strings_of(candidates, &Candidate::secret));
      for (const std::string& host : hosts) options.add(kRun.secret_for, secret + "=" + host);
      for (const std::string& place : places) options.add(kRun.secret_in, secret + "=" + place);
    } catch (const UsageError& reason) {
      leave_in_box(secret, reason);
    }
  }
  return notes;
}

Strings describe_keys(const config::Options& options, const Strings& implied_bindings) {
  Strings bound = names_given_to(options, kRun.secret_for);
  append(bound, implied_bindings);
  const Strings required = names_given_to(options, kRun.secret);
  Strings lines;
  for (const std::string& name : declared_secrets(options)) {
    // Every variable of an env file is passed as an optional secret.
    if (has(bound, name) || has(required, name) || names_secret(name))
      lines.push_back(name + (has(bound, name) ? ": stays outside" : ": in the box"));
  }
  return lines;
}

}  // namespace box::clients
