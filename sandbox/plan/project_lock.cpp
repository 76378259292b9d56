#include "sandbox/plan/project_lock.hpp"

#include <fmt/format.h>

#include "config/project.hpp"
#include "profiles/package.hpp"

namespace box::sandbox {
namespace {

// Null if the lock does not know the server as the project file has it now.
const config::LockedServer* find_locked(const Invocation& server, const config::Lock& lock) {
  const auto found = lock.servers.find(server.origin->name);
  return found != lock.servers.end() && found->second.server == server.origin->server
             ? &found->second
             : nullptr;
}

}  // namespace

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
    plan.lock->tools_only = locked->tools_only;
  }
  if (!plan.refusal.empty()) plan.lifecycle = {};
  return plan;
}

}  // namespace box::sandbox
