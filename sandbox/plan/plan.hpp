#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audit/write/journal.hpp"
#include "config/invocation.hpp"
#include "config/lock_file.hpp"
#include "config/owner.hpp"
#include "config/package_record.hpp"
#include "config/secret.hpp"
#include "history/limits.hpp"
#include "launcher/spec.hpp"
#include "policy/floor.hpp"
#include "policy/pins.hpp"
#include "proxy/gate/web_proxy.hpp"
#include "sandbox/plan/lifecycle_options.hpp"

namespace box::sandbox {

// Describes one sandbox as it was asked for, after every check. Making a plan changes nothing on
// disk, and nothing changes a plan once it is made.
struct Plan {
  enum class Purpose {
    run,
    serve,       // The server is one of several, so its lines on stderr carry its name.
    dry_run,     // No image is looked at, and the mounts include the workspace's guards.
    list_tools,  // `lock` asks for all that the server offers, even what the policy hides.
  };

  // Makes a plan, and holds it to the project's lock if one is given. Throws a UsageError.
  static Plan from(const config::Invocation& invocation, Purpose purpose = Purpose::run,
                   const std::optional<config::Lock>& project_lock = std::nullopt);

  // Returns the fields of the `start` record. `variables` are the spec's, and the secrets that
  // have been read so far.
  json::Object describe(const std::vector<launcher::Variable>& variables) const;

  config::Owner owner() const { return {spec.server.identity, name, workspace, project_file}; }
  // Returns the name under which this server keeps its pins and data, in this project or workspace.
  std::string key() const { return owner().key(); }

  std::string name;
  Path workspace;     // This has no link in it. It is empty if the workspace is temporary.
  Path project_file;  // This is empty unless the server is a project's.
  Strings policy_names;
  std::vector<Path> policy_files;
  std::string engine;
  launcher::Spec spec;
  std::optional<config::PackageRecord> package_record;
  std::vector<config::Secret> secrets;  // Their values have not been read.
  policy::Policy policy;
  std::shared_ptr<const policy::Floor> floor;  // This is null if no administrator has set one.
  std::vector<policy::Stack::Part> origins;  // These say where each part of the policy comes from.
  Strings default_paths;  // The user's defaults hide or protect these, which may lie anywhere.
  std::optional<history::Limits> tracking;  // This has a value if the workspace's history is kept.

  std::optional<proxy::WebProxy> web_proxy;
  std::vector<policy::PublishedPort> published;
  size_t max_message = 0;
  bool syncs_calls = false;
  audit::Journal::Arguments kept_arguments = audit::Journal::Arguments::masked;
  audit::Journal::Results kept_results = audit::Journal::Results::none;
  LifecycleOptions lifecycle;
  std::optional<policy::LockedOffers> lock;
  std::string refusal;  // If this is set, the lock forbids a launch, for this reason.
  Strings warnings;
};

// Returns true if the arguments are a plain command, not an MCP server's.
bool is_exec(const config::Invocation& invocation, const profiles::Server& server);

}  // namespace box::sandbox
