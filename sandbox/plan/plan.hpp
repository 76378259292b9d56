#pragma once

#include <string>

#include "audit/write/journal.hpp"
#include "config/invocation.hpp"
#include "config/secret.hpp"
#include "config/settings.hpp"
#include "launcher/spec.hpp"
#include "policy/pins.hpp"
#include "policy/policy.hpp"
#include "proxy/gate/web_proxy.hpp"
#include "sandbox/plan/lifecycle_options.hpp"

namespace box::sandbox {

using config::Invocation;

// A sandbox as asked for, checked. Making one changes nothing on disk.
struct Plan {
  // Throws a UsageError.
  static Plan from(const Invocation& invocation);

  // Returns the fields of the `start` record. `variables` are the spec's, and the secrets that
  // have been read so far.
  json::Object describe(const std::vector<launcher::Variable>& variables) const;

  // Names what lasts from run to run of this server in this place.
  std::string key() const;

  std::string name;
  Path workspace;     // With no link in it; empty if it is temporary.
  Path project_file;  // Empty if it is not a project's.
  Strings policy_names;
  std::vector<Path> policy_files;
  std::string engine;
  launcher::Spec spec;
  std::vector<config::Secret> secrets;  // Not read yet.
  policy::Policy policy;

  std::optional<proxy::WebProxy> web_proxy;
  size_t max_message = 0;
  bool syncs_calls = false;
  audit::Journal::Arguments kept_arguments = audit::Journal::Arguments::masked;
  LifecycleOptions lifecycle;
  std::optional<policy::LockedOffers> lock;
  std::string refusal;  // Why it may not be launched.
  Strings warnings;

 private:
  void fill(const Invocation& invocation);
  void add_policy(const Invocation& invocation, const config::Settings& settings);
  void add_mounts(const Invocation& invocation);
};

// Whether the arguments are a plain command.
bool is_exec(const Invocation& invocation, const profiles::Server& server);

// Returns true if the option was given, other than by a project's defaults. A default is meant only
// for the servers that it can apply to.
bool is_asked_of_this_server(const Invocation& invocation, std::string_view option);

// The option's value, which must be one of the choices, as its place among them; 0 if not given.
size_t choice_of(const config::Options& options, const std::string& name, const Strings& choices);

}  // namespace box::sandbox
