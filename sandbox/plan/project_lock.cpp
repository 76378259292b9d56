#include "sandbox/plan/project_lock.hpp"

#include <fmt/format.h>

#include "config/project.hpp"
#include "profiles/package.hpp"
#include "sandbox/plan/plan_shell.hpp"
#include "sandbox/plan/server_choice.hpp"

namespace box::sandbox {
namespace {

// Returns null if the lock does not know the server as the project file has it now.
const config::LockedServer* find_locked(const config::ProjectServer& server,
                                        const config::Lock& lock) {
  const auto found = lock.servers.find(server.name);
  return found != lock.servers.end() && found->second.server == server.server ? &found->second
                                                                              : nullptr;
}

}  // namespace

std::optional<config::Lock> lock_for(const config::Invocation& server) {
  return server.origin ? config::Lock::read(config::lock_file_of(server.origin->file))
                       : std::nullopt;
}

config::Invocation at_locked_version(config::Invocation server,
                                     const std::optional<config::Lock>& lock) {
  const config::LockedServer* locked = lock ? find_locked(*server.origin, *lock) : nullptr;
  if (locked == nullptr) return server;
  server.operands[0] = profiles::at_version(server.operands[0], locked->version);
  if (!locked->dependencies.empty() && locked->options == resolution_options(server))
    server.options.add(kLockedDependencies, locked->dependencies);
  return server;
}

void hold_to_lock(Plan& plan, const config::Invocation& invocation, const config::Lock& lock) {
  const config::ProjectServer& server = *invocation.origin;
  plan.policy.pin = policy::PinMode::block;
  plan.lock.emplace();
  const config::LockedServer* locked = find_locked(server, lock);
  const bool is_image = plan.spec.server.kind == profiles::Server::Kind::image;
  const std::string file = config::lock_file_of(server.file);
  if (locked == nullptr) {
    plan.refusal = fmt::format("{} does not have '{}' as {}; run 'mcp-box lock'", file, server.name,
                               server.server);
  } else if (locked->options != resolution_options(invocation)) {
    plan.refusal =
        fmt::format("{} has '{}' with another 'node', 'python' or 'with'; run 'mcp-box lock'", file,
                    server.name);
  } else if (plan.spec.server.recipe_hash() != locked->recipe &&
             !profiles::is_released_recipe(plan.spec.server, locked->recipe)) {
    plan.refusal = fmt::format(
        "{} holds '{}' to another recipe than this mcp-box builds; use the mcp-box that wrote it, "
        "or run 'mcp-box lock'",
        file, server.name);
  } else {
    plan.spec.locked = {locked->version, is_image ? std::optional(locked->digests) : std::nullopt};
    for (const auto& [kind, offer] : locked->offers) plan.lock->offers.push_back(offer);
    for (policy::Offer& offer : plan.lock->offers) upgrade_locked_offer(plan, offer);
    plan.lock->tools_only = locked->tools_only;
  }
  if (!plan.refusal.empty()) plan.lifecycle = {};
}

}  // namespace box::sandbox
