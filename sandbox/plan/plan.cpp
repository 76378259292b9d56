#include "sandbox/plan/plan.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include <algorithm>
#include "audit/store.hpp"
#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/units.hpp"
#include "base/version.hpp"
#include "base/workspace.hpp"
#include "config/settings.hpp"
#include "launcher/host/host_command.hpp"
#include "launcher/mounts/certificates.hpp"
#include "launcher/mounts/guarded_mounts.hpp"
#include "launcher/mounts/mount_rules.hpp"
#include "launcher/mounts/workspace_search.hpp"
#include "launcher/secret_arguments.hpp"
#include "proxy/protocol/limits.hpp"
#include "sandbox/plan/client_project.hpp"
#include "sandbox/plan/plan_guards.hpp"
#include "sandbox/plan/plan_keys.hpp"
#include "sandbox/plan/plan_mounts.hpp"
#include "sandbox/plan/plan_package.hpp"
#include "sandbox/plan/plan_policy.hpp"
#include "sandbox/plan/plan_process.hpp"
#include "sandbox/plan/plan_remote.hpp"
#include "sandbox/plan/plan_shell.hpp"
#include "sandbox/plan/policies.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/server_choice.hpp"
#include "sandbox/plan/user_defaults.hpp"

namespace box::sandbox {
namespace {

using config::kRun;

std::string name_for(const config::Options& options, const profiles::Server& server) {
  std::string name = options.one(kRun.name).value_or(server.name.substr(0, config::kLongestName));
  if (name.empty() || name.size() > config::kLongestName || !is_made_of(name, "._-") ||
      !is_made_of(name.substr(0, 1), "")) {
    throw UsageError(fmt::format(
        "--name: '{}' can't be a name; use up to {} letters, digits and . _ - with a letter or "
        "digit first",
        name, config::kLongestName));
  }
  return name;
}

size_t max_message_for(const config::Options& options) {
  const auto typed = options.one(kRun.max_message);
  if (!typed) return proxy::kDefaultMaxMessage;
  const uint64_t bytes = parse_size(*typed).value_or(0);
  if (bytes < 1024 || bytes > proxy::kLargestMaxMessage) {
    throw UsageError(fmt::format("--max-message: '{}' is not a size from 1k to 1g", *typed));
  }
  return bytes;
}

std::string digest_for(const config::Options& options, const profiles::Server& server) {
  const auto typed = options.one(kRun.digest);
  if (!typed && !(server.kind == profiles::Server::Kind::image && contains(server.image, "@")))
    return "";
  const std::string text = typed ? lower(*typed) : std::string(cut(server.image, '@').second);
  const std::string digits = text.substr(text.starts_with("sha256:") ? 7 : 0);
  if (digits.size() != 64 || !is_hex(digits)) {
    throw UsageError(fmt::format("{}'{}' is not a digest; write sha256: and all 64 hex digits",
                                 typed ? "--digest: " : "", text));
  }
  return "sha256:" + digits;
}

void add_variables(Plan& plan, const config::Options& options) {
  for (const std::string& entry : options.all(kRun.env)) {
    const std::string name(cut(entry, '=').first);
    config::check_variable_name(name, "--env");
    const char* value = contains(entry, "=") ? &entry[name.size() + 1] : std::getenv(name.c_str());
    if (value != nullptr) {
      plan.spec.variables.push_back({name, value});
    } else {
      plan.warnings.push_back(
          fmt::format("--env: {} is not set here, so the server won't get it", name));
    }
  }
}

void add_secrets(Plan& plan, const config::Options& options) {
  for (const config::Option& option : {kRun.secret, kRun.optional_secret}) {
    for (const std::string& typed : options.all(option)) {
      config::Secret& secret = plan.secrets.emplace_back(typed);
      if (option == kRun.optional_secret) secret.make_optional();
      launcher::refuse_planted_link(secret.file(), plan.workspace, option.flag());
    }
  }
  for (const std::string& name : implied_secrets(options)) plan.secrets.emplace_back(name);
  for (const std::string& key : launcher::secrets_named_in(plan.spec.args)) {
    config::check_variable_name(key, "{secret:KEY}");
    if (std::ranges::count(plan.secrets, key, &config::Secret::name) == 0)
      throw UsageError(fmt::format(
          "the arguments have {{secret:{0}}}, but no secret has that name; add --secret {0}", key));
  }
}

LifecycleOptions lifecycle_for(const config::Invocation& invocation, bool exec) {
  const config::Options& options = invocation.options;
  LifecycleOptions lifecycle{.lazy = options.has(kRun.lazy), .restart = options.has(kRun.restart)};
  if (const auto idle = options.one(kRun.idle); idle && *idle != "none")
    lifecycle.idle = duration_from(*idle, "--idle");
  if (lifecycle.idle == Milliseconds(0))
    throw UsageError("--idle: the time must be over 0; write none to keep the server");
  // Defaults are meant for MCP servers, so a plain command ignores them.
  if (exec && !invocation.origin &&
      (invocation.asks_for(kRun.lazy) || invocation.asks_for(kRun.restart) ||
       (lifecycle.idle && invocation.asks_for(kRun.idle))))
    throw UsageError("a plain command runs once; drop --lazy, --idle and --restart");
  return exec ? LifecycleOptions() : lifecycle;
}

std::vector<policy::PublishedPort> published_ports(const config::Options& options) {
  std::vector<policy::PublishedPort> ports;
  for (const std::string& typed : options.all(kRun.publish)) {
    const auto port = policy::PublishedPort::parse(typed, "--publish");
    const auto same = std::ranges::find(ports, port.on_host, &policy::PublishedPort::on_host);
    if (same == ports.end()) {
      ports.push_back(port);
    } else if (same->in_box != port.in_box) {
      throw UsageError(
          fmt::format("--publish: your port {} can't lead to both {} and {}; choose one",
                      port.on_host, same->in_box, port.in_box));
    }
  }
  return ports;
}

void add_network(Plan& plan, const config::Options& options, const config::Settings& settings) {
  const policy::NetworkAccess& network = plan.policy.network;
  launcher::Spec& spec = plan.spec;
  spec.bridge_network = network.mode == policy::NetworkMode::bridge;
  spec.gate_ports = network.ports();
  plan.published = published_ports(options);
  if (!plan.published.empty() && plan.floor && plan.floor->network().is_sealed())
    throw UsageError(fmt::format("--publish: {} gives every box no network; drop it", kFloorFile));
  spec.needs_gate = network.gated() || !plan.published.empty();
  // A box with no network by default gets one when the user allows a host.
  if (network.takes_grants()) plan.web_proxy = proxy::WebProxy::from_environment();
  if (network.gated()) {
    if (plan.web_proxy && !plan.web_proxy->problem.empty())
      throw UsageError(plan.web_proxy->problem);
    if (!spec.exec) append(spec.args, spec.server.gate_args);
  }
  const Path certificates = options.path(kRun.ca_cert).value_or(settings.ca_cert);
  if (certificates.empty() || network.is_sealed()) return;
  launcher::refuse_planted_link(certificates, plan.workspace, "--ca-cert");
  spec.certificates = std::make_shared<std::string>(launcher::trusted_certificates(certificates));
  spec.needs_certificates = options.has(kRun.ca_cert) && network.mode != policy::NetworkMode::none;
}

void add_tracking(Plan& plan, const config::Invocation& invocation, const history::Limits& limits) {
  if (!invocation.options.has(kRun.track) || plan.spec.lacks_project) return;
  if (plan.workspace.empty() && invocation.asks_for(kRun.track))
    throw UsageError("--track needs a workspace; give one with -w");
  if (plan.workspace.empty()) return;
  if (can_write_in_workspace(plan)) plan.tracking = limits;
  for (const launcher::Mount& mount : plan.spec.mounts) {
    if (mount.role == launcher::Mount::Role::extra && !mount.read_only &&
        !is_within(mount.source, plan.workspace)) {
      plan.warnings.push_back(fmt::format(
          "warning: --track covers only the workspace, so changes in {} can't be undone",
          mount.source.string()));
    }
  }
}

// A policy of thousands of rules would not fit in a record twice.
std::string describe_origins(const std::vector<policy::Stack::Part>& origins) {
  constexpr size_t kMostOrigins = 200;
  constexpr size_t kLongestValue = 200;
  Strings described;
  for (const auto& [key, value, origin] : origins) {
    if (described.size() >= kMostOrigins && !origin.ends_with("(floor)")) continue;
    described.push_back(json::Object()
                            .text("key", key)
                            .text("from", origin)
                            .text("value", head(value, kLongestValue))
                            .str());
  }
  return json::array(described);
}

// Each step may read what the earlier ones have filled in.
Plan draft_plan(config::Invocation invocation) {
  const config::Options& options = invocation.options;
  Plan plan{.floor = read_floor()};
  launcher::Spec& spec = plan.spec;
  if (invocation.origin) plan.project_file = invocation.origin->file;
  spec.server = server_of(invocation);
  spec.digest = digest_for(options, spec.server);
  if (spec.server.kind == profiles::Server::Kind::host)
    spec.server.name = launcher::name_of_host_server(spec.server.name, invocation.args);
  spec.build_options = build_options_of(invocation).to_arguments();
  plan.package_record = package_record_of(invocation, spec.server);
  plan.name = name_for(options, spec.server);
  spec.id = audit::new_sandbox_id(plan.name);
  spec.args = invocation.args;
  spec.exec = is_exec(invocation, spec.server);
  if (spec.exec && spec.args.empty() && spec.server.recipe)
    throw UsageError("--exec needs a command after --");
  plan.lifecycle = lifecycle_for(invocation, spec.exec);
  const Path workspace = named_workspace(invocation);
  if (!workspace.empty()) plan.workspace = follow_links(workspace).end;
  const auto settings = config::Settings::load();
  drop_contradicted_defaults(invocation, plan.workspace);
  add_policy(plan, invocation);
  add_remote(plan, invocation);
  add_network(plan, options, settings);
  plan.max_message = max_message_for(options);
  add_variables(plan, options);
  add_secrets(plan, options);
  add_key_warnings(plan);
  add_mounts(plan, invocation, workspace);
  guard_package_folder(plan);
  add_tracking(plan, invocation, settings.history);
  add_process(plan, invocation);
  add_shell_note(plan);
  // The table lists these choices in the order of their enums.
  spec.transport = static_cast<launcher::Transport>(options.choice(kRun.transport));
  plan.syncs_calls = options.choice(kRun.audit_sync) == 1;
  plan.kept_arguments =
      static_cast<audit::Journal::Arguments>(options.choice(kRun.audit_arguments));
  plan.kept_results = static_cast<audit::Journal::Results>(options.choice(kRun.audit_results));
  plan.engine = settings.engine_for(options);
  return plan;
}

// An error in a project's server or in the user's defaults names its file and line.
Plan draft_with_places(const config::Invocation& invocation) {
  try {
    return draft_plan(with_remote_options(invocation));
  } catch (const yaml::PlacedError&) {
    throw;
  } catch (const UsageError& error) {
    if (const std::string place = place_of_default(invocation, error.what()); !place.empty())
      throw UsageError(place + ": " + error.what());
    if (!invocation.origin) throw;
    throw UsageError(invocation.origin->place_of(error.what()) + ": " + error.what());
  }
}

}  // namespace

bool is_exec(const config::Invocation& invocation, const profiles::Server& server) {
  return invocation.options.has(kRun.exec) ||
         (!invocation.args.empty() && has(server.utilities, invocation.args[0]));
}

Plan Plan::from(const config::Invocation& invocation, Purpose purpose,
                const std::optional<config::Lock>& project_lock) {
  Plan plan = draft_with_places(with_user_defaults(at_locked_version(invocation, project_lock)));
  if (project_lock) hold_to_lock(plan, invocation, *project_lock);
  if (purpose == Purpose::serve || purpose == Purpose::list_tools)
    plan.spec.label = invocation.origin->name + ": ";
  if (purpose == Purpose::list_tools) {
    plan.policy.tools = {};
    plan.policy.pin = policy::PinMode::off;
    plan.lifecycle = {};
    plan.tracking.reset();
    plan.published.clear();  // The server may be running already.
    plan.warnings.clear();
  }
  if (purpose == Purpose::dry_run && plan.refusal.empty()) {
    plan.spec.locked.reset();
    launcher::add_matching_paths(plan.spec);
    plan.spec.mounts = launcher::guarded_mounts(plan.spec, plan.warnings);
  }
  return plan;
}

json::Object Plan::describe(const std::vector<launcher::Variable>& variables) const {
  json::Object fields;
  if (!project_file.empty())
    fields.text("project", project_file.string()).flag("locked", lock.has_value());
  if (lifecycle.lazy) fields.flag("lazy", true);
  if (lifecycle.idle) fields.number("idle_ms", lifecycle.idle->count());
  if (lifecycle.restart) fields.flag("restart", true);
  if (tracking) fields.flag("track", true);
  if (policy.network.is_sealed()) fields.flag("sealed", true);
  if (!spec.command.empty()) fields.text("program", spec.command[0]);
  if (!spec.workdir.empty() && spec.workdir != kWorkspace) fields.text("workdir", spec.workdir);
  if (!spec.writable.empty()) fields.texts("writable", spec.writable);
  if (!published.empty())
    fields.texts("publish", strings_of(published, &policy::PublishedPort::str));
  return fields.text("server", spec.server.typed)
      .text("name", name)
      .text("version", version())
      .texts("args", spec.args)
      .flag("exec", spec.exec)
      .raw("mounts", launcher::describe(spec.mounts))
      .texts("env", strings_of(variables, &launcher::Variable::name))
      .texts("secrets", strings_of(secrets, &config::Secret::name))
      .text("network", policy::name_of(policy.network.mode))
      .object("limits", policy.limits.describe())
      .texts("policies", policy_names)
      .object("policy", policy.describe())
      .raw("origins", describe_origins(origins));
}

}  // namespace box::sandbox
