#include "sandbox/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "audit/store.hpp"
#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/units.hpp"
#include "base/version.hpp"
#include "config/project.hpp"

#include "launcher/mounts/mount_guard.hpp"
#include "proxy/protocol/limits.hpp"

namespace box::sandbox {
namespace {

std::string name_for(const config::Options& options, const profiles::Server& server) {
  std::string name = options.one("name").value_or(server.name.substr(0, config::kLongestName));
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
  const auto typed = options.one("max-message");
  if (!typed) return proxy::kDefaultMaxMessage;
  const uint64_t bytes = parse_size(*typed).value_or(0);
  if (bytes < 1024 || bytes > proxy::kLargestMaxMessage) {
    throw UsageError(fmt::format("--max-message: '{}' is not a size from 1k to 1g", *typed));
  }
  return bytes;
}

std::string digest_for(const config::Options& options, const profiles::Server& server) {
  const auto typed = options.one("digest");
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
  for (const std::string& entry : options.all("env")) {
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

LifecycleOptions lifecycle_for(const config::Options& options) {
  LifecycleOptions lifecycle{.lazy = options.has("lazy"), .restart = options.has("restart")};
  if (const auto idle = options.one("idle"); idle && *idle != "none")
    lifecycle.idle = duration_from(*idle, "--idle");
  if (lifecycle.idle == Milliseconds(0))
    throw UsageError("--idle: the time must be over 0; write none to keep the server");
  return lifecycle;
}

}  // namespace
size_t choice_of(const config::Options& options, const std::string& name, const Strings& choices) {
  const std::string typed = options.one(name).value_or(choices[0]);
  if (!has(choices, typed))
    throw UsageError(
        fmt::format("--{}: unknown value '{}'; {}", name, typed, suggest(typed, choices)));
  return std::find(choices.begin(), choices.end(), typed) - choices.begin();
}

bool is_exec(const Invocation& invocation, const profiles::Server& server) {
  return invocation.options.has("exec") ||
         (!invocation.args.empty() && has(server.utilities, invocation.args[0]));
}

bool is_asked_of_this_server(const Invocation& invocation, std::string_view option) {
  const Strings values = invocation.options.all(option);
  return !values.empty() &&
         (!invocation.origin || values != invocation.origin->defaults.all(option));
}

Plan Plan::from(const Invocation& invocation) {
  Plan plan;
  try {
    plan.fill(invocation);
  } catch (const yaml::PlacedError&) {
    throw;
  } catch (const UsageError& error) {
    if (!invocation.origin) throw;
    throw UsageError(invocation.origin->place_of(error.what()) + ": " + error.what());
  }
  return plan;
}

void Plan::fill(const Invocation& invocation) {
  const config::Options& options = invocation.options;
  if (invocation.origin) project_file = invocation.origin->file;
  spec.server = profiles::Server::named(invocation.operands[0], options.one("bin").value_or(""));
  spec.digest = digest_for(options, spec.server);
  spec.build_options = options.to_arguments({"bin", "registry", "ca-cert"});
  name = name_for(options, spec.server);
  spec.id = audit::new_sandbox_id(name);
  spec.args = invocation.args;
  spec.exec = is_exec(invocation, spec.server);
  if (spec.exec && spec.args.empty() && spec.server.kind != profiles::Server::Kind::image) {
    throw UsageError("--exec needs a command after --");
  }
  lifecycle = lifecycle_for(options);
  // A project's defaults are meant for its servers.
  if (spec.exec && !invocation.origin && (lifecycle.lazy || lifecycle.idle || lifecycle.restart))
    throw UsageError("a plain command runs once; drop --lazy, --idle and --restart");
  if (spec.exec) lifecycle = {};
  if (const auto typed = options.one("workspace"))
    workspace = follow_links(user_path(*typed, "--workspace")).end;
  const auto settings = config::Settings::load();
  add_policy(invocation, settings);
  max_message = max_message_for(options);
  add_mounts(invocation);
  add_variables(*this, options);
  for (const std::string& typed : options.all("secret")) {
    launcher::refuse_planted_link(secrets.emplace_back(typed).file(), workspace, "--secret");
  }
  spec.transport = static_cast<launcher::Transport>(
      choice_of(options, "transport", {"auto", "direct", "attach"}));
  syncs_calls = choice_of(options, "audit-sync", {"second", "always"}) == 1;
  kept_arguments = static_cast<audit::Journal::Arguments>(
      choice_of(options, "audit-arguments", {"masked", "full", "none"}));
  engine = settings.engine_for(options);
}

json::Object Plan::describe(const std::vector<launcher::Variable>& variables) const {
  Strings variable_names;
  for (const launcher::Variable& variable : variables) variable_names.push_back(variable.name);
  Strings secret_names;
  for (const config::Secret& secret : secrets) secret_names.push_back(secret.name());
  json::Object fields;
  if (!project_file.empty())
    fields.text("project", project_file.string()).flag("locked", lock.has_value());
  if (lifecycle.lazy) fields.flag("lazy", true);
  if (lifecycle.idle) fields.number("idle_ms", lifecycle.idle->count());
  if (lifecycle.restart) fields.flag("restart", true);
  return fields.text("server", spec.server.typed)
      .text("name", name)
      .text("version", version())
      .texts("args", spec.args)
      .flag("exec", spec.exec)
      .raw("mounts", launcher::describe(spec.mounts))
      .texts("env", variable_names)
      .texts("secrets", secret_names)
      .text("network", policy::name_of(policy.network.mode))
      .object("limits", policy.limits.describe())
      .texts("policies", policy_names)
      .object("policy", policy.describe());
}

}  // namespace box::sandbox
