#include "sandbox/plan/plan_keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "launcher/mounts/certificates.hpp"

namespace box::sandbox {
namespace {

using config::kRun;

void add_places(std::vector<policy::KeyBinding>& bindings, const std::string& typed) {
  const auto [name, text] = cut(typed, '=');
  const Strings places = policy::split_at_commas(text);
  if (std::ranges::any_of(places, [](const auto& place) { return !has({"query", "body"}, place); }))
    throw UsageError("--secret-in: write KEY=query or KEY=body; headers always get the key");
  if (std::ranges::count(bindings, name, &policy::KeyBinding::name) == 0) {
    throw UsageError(
        fmt::format("--secret-in: {0} is bound to no host; add --secret-for {0}=HOST", name));
  }
  for (policy::KeyBinding& binding : bindings) {
    binding.in_query = binding.in_query || (binding.name == name && has(places, "query"));
    binding.in_body = binding.in_body || (binding.name == name && has(places, "body"));
  }
}

}  // namespace

std::vector<policy::KeyBinding> key_bindings_in(const config::Options& options) {
  std::vector<policy::KeyBinding> bindings;
  for (const std::string& typed : options.all(kRun.secret_for)) {
    bindings.push_back(policy::KeyBinding::parse(typed, kRun.secret_for.flag()));
    config::check_variable_name(bindings.back().name, kRun.secret_for.flag());
  }
  for (const std::string& typed : options.all(kRun.secret_in)) add_places(bindings, typed);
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

void check_trust_variables(Plan& plan) {
  if (plan.policy.network.decrypted_hosts().empty()) return;
  for (const launcher::Variable& variable : plan.spec.variables) {
    if (!has(launcher::certificate_variables(), variable.name)) continue;
    plan.warnings.push_back(fmt::format(
        "warning: with its own {} the server won't trust the gate; use --ca-cert in its place",
        variable.name));
  }
}

}  // namespace box::sandbox
