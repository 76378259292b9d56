#pragma once

#include <string>

#include "audit/journal.hpp"
#include "cli/subcommand.hpp"
#include "config/secret.hpp"
#include "config/settings.hpp"
#include "launcher/spec.hpp"
#include "policy/policy.hpp"
#include "proxy/gate/web_proxy.hpp"

namespace box::cli {

// A sandbox as asked for, checked. Making one changes nothing on disk.
struct Plan {
  // Throws a UsageError.
  static Plan from(const Invocation& invocation);

  // The fields of the `start` record.
  json::Object describe() const;

  // Names what lasts from run to run of this server in this place.
  std::string key() const;

  std::string name;
  Path workspace;  // With no link in it; empty if it is temporary.
  Words policy_names;
  std::vector<Path> policy_files;
  std::string engine;
  launcher::Spec spec;
  std::vector<config::Secret> secrets;  // Not read yet.
  policy::Policy policy;

  std::optional<proxy::WebProxy> web_proxy;
  size_t max_message = 0;
  bool syncs_calls = false;
  audit::Journal::Arguments kept_arguments = audit::Journal::Arguments::masked;
  Words warnings;

 private:
  void add_policy(const config::Options& options, const config::Settings& settings);
  void add_mounts(const config::Options& options);
};

// Whether the arguments are a plain command.
bool is_exec(const Invocation& invocation, const profiles::Server& server);

}  // namespace box::cli
