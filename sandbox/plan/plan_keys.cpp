#include "sandbox/plan/plan_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "launcher/mounts/certificates.hpp"

namespace box::sandbox {
namespace {

using config::kRun;

void add_place(std::vector<policy::KeyBinding>& bindings, const std::string& typed) {
  const auto [name, text] = cut(typed, '=');
  const auto [place, field] = cut(text, ':');
  if (!has({"query", "body"}, place) || !is_made_of(field, "_-.") || text.ends_with(':')) {
    throw UsageError(
        "--secret-in: write KEY=query or KEY=body, or name one field, as in KEY=body:api_key");
  }
  if (std::ranges::count(bindings, name, &policy::KeyBinding::name) == 0) {
    throw UsageError(
        fmt::format("--secret-in: {0} is bound to no host; add --secret-for {0}=HOST", name));
  }
  for (policy::KeyBinding& binding : bindings) {
    if (binding.name != name) continue;
    bool& is_wanted = place == "query" ? binding.in_query : binding.in_body;
    std::string& only_field = place == "query" ? binding.query_field : binding.body_field;
    if (std::exchange(is_wanted, true) && only_field != field)
      throw UsageError(
          fmt::format("--secret-in: {} has two values for the {}; keep one", name, place));
    only_field = field;
  }
}

// The user may think that the key is limited, while another of its hosts takes every request.
void warn_of_unlimited_hosts(Plan& plan) {
  const policy::NetworkAccess& network = plan.policy.network;
  const auto has_rules = [&](const policy::KeyBinding& key) {
    return network.http.has_rules_for(key.host.host, key.host.port == 0 ? 443 : key.host.port);
  };
  for (const policy::KeyBinding& key : network.keys) {
    const auto is_limited = [&](const auto& other) {
      return other.name == key.name && has_rules(other);
    };
    if (has_rules(key) || std::ranges::none_of(network.keys, is_limited)) continue;
    plan.warnings.push_back(fmt::format(
        "warning: {} also goes to {}, which network.http has no rule for; add one, or drop that "
        "--secret-for",
        key.name, key.host.str()));
  }
}

}  // namespace

std::vector<policy::KeyBinding> key_bindings_in(const config::Options& options) {
  std::vector<policy::KeyBinding> bindings;
  for (const std::string& typed : options.all(kRun.secret_for)) {
    bindings.push_back(policy::KeyBinding::parse(typed, kRun.secret_for.flag()));
    config::check_variable_name(bindings.back().name, kRun.secret_for.flag());
  }
  for (const std::string& typed : options.all(kRun.secret_in)) add_place(bindings, typed);
  return bindings;
}

Strings implied_secrets(const config::Options& options) {
  Strings declared;
  for (const config::Option& option : {kRun.secret, kRun.optional_secret}) {
    for (const std::string& typed : options.all(option))
      declared.emplace_back(cut(typed, '=').first);
  }
  Strings implied;
  for (const std::string& typed : options.all(kRun.secret_for)) {
    const std::string_view name = cut(typed, '=').first;
    if (!has(declared, name) && !has(implied, name)) implied.emplace_back(name);
  }
  return implied;
}

void add_key_warnings(Plan& plan) {
  if (plan.policy.network.decrypted_hosts().empty()) return;
  warn_of_unlimited_hosts(plan);
  for (const launcher::Variable& variable : plan.spec.variables) {
    if (!has(launcher::certificate_variables(), variable.name)) continue;
    plan.warnings.push_back(fmt::format(
        "warning: with its own {} the server won't trust the gate; use --ca-cert in its place",
        variable.name));
  }
}

}  // namespace box::sandbox
