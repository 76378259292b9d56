#include "policy/floor.hpp"

#include <algorithm>
#include <utility>

namespace box::policy {
namespace {

void add_missing(Strings& list, const Strings& more) {
  for (const std::string& entry : more) {
    if (!has(list, entry)) list.push_back(entry);
  }
}

}  // namespace

Floor::Floor(const Stack& stack) : policy_(stack.policy()), parts_(stack.parts()) {
  NetworkAccess& access = policy_.network;
  // Here `bridge` stands for no limit on hosts, and an empty list of hosts allows none.
  if (!sets("network.mode"))
    access.mode = sets("network.allow") ? NetworkMode::allowlist : NetworkMode::bridge;
  access.chosen_by = "the administrator's policy";
  if (!sets("network.allow_private") && !access.has_fixed_hosts()) access.allow_private = true;
}

bool Floor::sets(std::string_view key) const {
  return std::ranges::any_of(parts_, [&](const Stack::Part& part) {
    return part.key == key && (part.value != "none" || key == "network.mode");
  });
}

bool Floor::needs_init() const {
  return !workspace().protect.empty() || keeps_git_read_only() ||
         (sets("workspace.check_new_files") && workspace().checks_new_files);
}

bool Floor::governs_calls() const {
  return policy_.tools.restricts() || sets("tools.ask") || !policy_.rules.empty() ||
         policy_.pin == PinMode::block || policy_.limits.call_timeout;
}

Strings Floor::enforce(Policy& policy) const {
  Strings replaced;
  const auto raise = [&](const char* key, auto& value, auto least) {
    if (value >= least) return;
    value = least;
    replaced.emplace_back(key);
  };
  const auto cap = [&](const char* key, auto& limit, const auto& most) {
    if (!most || (limit && limit <= most)) return;
    limit = most;
    replaced.emplace_back(key);
  };
  policy.tools.narrow_to(policy_.tools);
  raise("tools.read_only", policy.tools.read_only, policy_.tools.read_only);
  policy.rules.insert(policy.rules.begin(), policy_.rules.begin(), policy_.rules.end());
  raise("pin", policy.pin, policy_.pin);
  cap("limits.memory", policy.limits.memory, policy_.limits.memory);
  cap("limits.cpus", policy.limits.cpus, policy_.limits.cpus);
  cap("limits.pids", policy.limits.pids, policy_.limits.pids);
  cap("limits.call_timeout", policy.limits.call_timeout, policy_.limits.call_timeout);

  Workspace& files = policy.workspace;
  raise("workspace.mode", files.read_only, workspace().read_only);
  raise("workspace.git", files.git_read_only, keeps_git_read_only());
  raise("workspace.check_new_files", files.checks_new_files, needs_init());
  add_missing(files.hide, workspace().hide);
  add_missing(files.protect, workspace().protect);
  files.protects_own_files = files.protects_own_files || !workspace().protect.empty();
  enforce_on_network(policy.network, replaced);
  return replaced;
}

void Floor::enforce_on_network(NetworkAccess& access, Strings& replaced) const {
  const NetworkAccess& most = network();
  access.http.narrow_to(most.http);
  const bool needs_gate =
      most.mode != NetworkMode::bridge || !most.allow_private || !most.http.hosts().empty();
  if (!needs_gate) return;
  access.floor = std::make_shared<NetworkAccess>(most);
  NetworkMode mode = std::min(access.mode, NetworkMode::any_public);
  if (most.mode == NetworkMode::none) {
    mode = NetworkMode::none;
    access.chosen_by = most.chosen_by;
    if (!std::exchange(access.allow, {}).empty()) replaced.emplace_back("network.allow");
  } else if (most.mode == NetworkMode::ask && mode == NetworkMode::any_public) {
    mode = NetworkMode::ask;
    access.allow.push_back({"*"});
  }
  if (std::exchange(access.mode, mode) != mode) replaced.emplace_back("network.mode");
  if (!most.allow_private && std::exchange(access.allow_private, false))
    replaced.emplace_back("network.allow_private");
  // An allowed name could otherwise be led to any address.
  if (most.mode == NetworkMode::bridge) return;
  if (!std::exchange(access.added_hosts, most.added_hosts).empty())
    replaced.emplace_back("network.add_host");
}

}  // namespace box::policy
