#include "cli/project_servers.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/mount_text.hpp"
#include "base/paths.hpp"
#include "cli/policies.hpp"
#include "cli/project_trust.hpp"
#include "profiles/package.hpp"

namespace box::cli {
namespace {

using Variables = config::Project::Variables;

// Of every server, chosen or not: one may run later, or beside this process.
config::ProjectServer shared_paths(const config::Project& project, Variables variables) {
  config::ProjectServer shared;
  const Path folder = project.file().parent_path();
  for (const std::string& name : project.names()) {
    try {
      const config::ProjectServer server = project.server(name, variables);
      if (const auto workspace = server.options.one("workspace"))
        shared.workspaces.push_back(follow_links(*workspace).end);
      for (const std::string& mount : server.options.all("mount"))
        shared.mount_sources.push_back(follow_links(MountText::parse(mount).source).end);
      stack_policies({}, {}, &server, [&](const Path& file) {
        shared.policy_files.push_back(tidy(file));
        return variables == Variables::read || is_within(follow_links(file).end, folder);
      });
    } catch (const UsageError&) {
      // That server says so when it is chosen.
    }
  }
  return shared;
}

// Null if the lock does not know the server as the project file has it now.
const config::LockedServer* find_locked(const Invocation& server, const config::Lock& lock) {
  const auto found = lock.servers.find(server.origin->name);
  return found != lock.servers.end() && found->second.server == server.origin->server
             ? &found->second
             : nullptr;
}

}  // namespace

std::vector<Invocation> project_servers(const Invocation& given, const Words& names,
                                        const config::Options& base) {
  const auto project = config::Project::load(given.options.one("file"));
  const bool trusted = given.options.has("trust");
  const Variables variables = trusted ? Variables::read : Variables::unread;
  const config::ProjectServer shared = shared_paths(project, variables);
  std::vector<Invocation> servers;
  Words seen;
  Words reaches;
  for (const std::string& name : names.empty() ? project.names() : names) {
    if (has(seen, name)) continue;
    seen.push_back(name);
    const auto origin =
        std::make_shared<config::ProjectServer>(project.server(name, variables, base));
    origin->workspaces = shared.workspaces;
    origin->mount_sources = shared.mount_sources;
    origin->policy_files = shared.policy_files;
    for (const std::string& reach : trusted ? Words() : reaches_of(*origin)) {
      if (!has(reaches, reach)) reaches.push_back(reach);
    }
    servers.push_back({origin->options,
                       {origin->server},
                       given.args.empty() ? origin->args : given.args,
                       origin});
    servers.back().options.overlay(given.options);
  }
  if (!reaches.empty()) {
    throw UsageError(fmt::format(
        "{} reaches past its own folder:\n  {}\nIf you have read it and mean that, add --trust",
        project.file().string(), join(reaches, "\n  ")));
  }
  return servers;
}

Invocation named_server(const Invocation& given) {
  if (given.options.has("file")) return project_servers(given, given.operands).at(0);
  if (given.options.has("trust"))
    throw UsageError("--trust is for a project file; name one with -f FILE, or drop it");
  return given;
}

std::optional<config::Lock> lock_for(const Invocation& server) {
  return server.origin ? config::Lock::read(config::lock_file_of(server.origin->file))
                       : std::nullopt;
}

Invocation at_locked_version(Invocation server, const std::optional<config::Lock>& lock) {
  const config::LockedServer* locked = lock ? find_locked(server, *lock) : nullptr;
  if (locked != nullptr)
    server.operands[0] = profiles::at_version(server.operands[0], locked->version);
  return server;
}

Plan locked_plan(const Invocation& server, const std::optional<config::Lock>& lock) {
  Plan plan = Plan::from(at_locked_version(server, lock));
  if (!lock) return plan;
  plan.policy.pin = policy::Pin::block;
  plan.lock.emplace();
  const config::LockedServer* locked = find_locked(server, *lock);
  const auto& recipe = plan.spec.server.recipe;
  const std::string file = config::lock_file_of(server.origin->file);
  if (locked == nullptr) {
    plan.refusal = fmt::format("{} does not have '{}' as {}; run 'mcp-box lock'", file,
                               server.origin->name, server.origin->server);
  } else if (plan.spec.server.recipe_hash() != locked->recipe) {
    plan.refusal = fmt::format(
        "{} holds '{}' to another recipe than this mcp-box builds; use the mcp-box that wrote it, "
        "or run 'mcp-box lock'",
        file, server.origin->name);
  } else {
    plan.spec.locked = {locked->version, recipe ? std::nullopt : std::optional(locked->digests)};
    for (const auto& [kind, offer] : locked->offers) plan.lock->offers.push_back(offer);
  }
  if (!plan.refusal.empty()) plan.lifecycle = {};
  return plan;
}

}  // namespace box::cli
