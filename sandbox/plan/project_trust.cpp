#include "sandbox/plan/project_trust.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/mount_text.hpp"
#include "base/text/units.hpp"
#include "config/secret.hpp"
#include "launcher/mounts/host_paths.hpp"
#include "launcher/mounts/workspace_search.hpp"
#include "profiles/host_server.hpp"
#include "profiles/package.hpp"
#include "profiles/remote_url.hpp"
#include "sandbox/plan/plan_keys.hpp"
#include "sandbox/plan/plan_policy.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::sandbox {
namespace {

using config::kRun;

constexpr std::string_view kUsesBridge = "uses the engine's bridge, which reaches your own network";
constexpr std::string_view kUnlisted = "is not among the settings that are safe without trust";

// A browser or a compiler needs more than the defaults, so limits up to these need no trust.
constexpr uint64_t kMostMemory = uint64_t{8} << 30;
constexpr uint64_t kMostProcesses = 4096;
constexpr uint64_t kLargestMessage = uint64_t{256} << 20;

// No value of these keys gives a server more than the defaults do.
bool is_safe_policy_key(std::string_view key) {
  return has({"limits.call_timeout", "limits.cpus", "network.http", "rules", "tools.allow",
              "tools.ask", "tools.deny", "tools.read_only", "workspace.hide", "workspace.mode"},
             key);
}

// Returns true if this setting would give a server more than the other does.
bool is_looser(const std::string& key, const std::string& value, const policy::Stack::Part& other) {
  if (key == "network.allow") return other.key == "network.mode" && other.value == "none";
  // Within each key's own values, a later one is looser.
  static const Strings order =
      split("ro rw true false block warn off none allowlist ask public bridge", ' ');
  return key == other.key &&
         has({"workspace.mode", "tools.read_only", "pin", "network.mode"}, key) &&
         std::ranges::find(order, lower(value)) > std::ranges::find(order, lower(other.value));
}

// Returns the paths in a project's folder that the host obeys.
std::vector<Path> obeyed_paths(const config::ProjectServer& server) {
  const Path folder = server.file.parent_path();
  const Strings& names = default_policy().workspace.protect;
  std::vector<Path> paths = server.policy_files;
  paths.insert(paths.end(), {folder / ".git", server.file, config::lock_file_of(server.file)});
  for (const std::string& name : names) paths.push_back(folder / name);
  for (const Path& path : launcher::search_workspace(folder, {true, names}).paths)
    paths.push_back(path);
  return paths;
}

// Lists what needs trust in one server. A key that it has no check for is listed too.
class TrustCheck {
 public:
  // `obeyed` caches obeyed_paths() for all of a project's servers, as that searches the folder.
  // `users` are the settings that every server of this user gets.
  TrustCheck(const config::ProjectServer& server, std::vector<Path>& obeyed,
             const std::vector<policy::Stack::Part>& users)
      : server_(server), obeyed_(obeyed), users_(users), folder_(server.file.parent_path()) {}

  Strings run() {
    for (const auto& [name, place] : server_.variables)
      found_.push_back(fmt::format("{}: reads your variable {}", place, name));
    if (server_.server.starts_with(profiles::kHostScheme))
      add("server", "shows the server your machine's programs, and the folders of its code");
    check_package();
    check_remote_url();
    check_policies();
    for (const auto& [option, value, place, is_default] : server_.options.given()) {
      if (const PolicyOption* same = policy_option_for(option.name))
        check_against_defaults(option.name, std::string(same->key), value);
    }
    for (const config::Option& option : kRun.all()) {
      for (const std::string& value : server_.options.all(option)) check_option(option, value);
    }
    return found_;
  }

 private:
  void add(std::string_view key, std::string_view what) {
    found_.push_back(fmt::format("{}: {} {}", server_.place_of(key), key, what));
  }

  void check_package() {
    const std::string server = profiles::with_absolute_path(server_.server, folder_);
    if (server.starts_with("npx://git+") || server.starts_with("uvx://git+")) {
      add("server", "fetches a repository with your git and its credentials");
    } else if (server.starts_with("npx:///") || server.starts_with("uvx:///")) {
      check_path("server", server.substr(server.find("///") + 2), "copies");
    }
  }

  // A URL that can't be read is left to the plan, which refuses it.
  void check_remote_url() {
    if (!profiles::RemoteUrl::is_meant_by(server_.server)) return;
    try {
      check_addresses("server", {.allow = {profiles::RemoteUrl::parse(server_.server).host}});
    } catch (const UsageError&) {
      return;
    }
  }

  void check_option(const config::Option& option, const std::string& value) {
    using Needed = config::Option::Trust::Needed;
    const config::Option::Trust& trust = option.trust;
    if (trust.needed == Needed::by_value) {
      check_value(option, value);
    } else if (trust.needed == Needed::yes && !has(split(trust.except, ' '), value)) {
      add(option.name, replace_all(trust.risk, "{}", value));
    }
  }

  void check_value(const config::Option& option, const std::string& value) {
    const std::string_view key = option.name;
    const std::string& place = server_.place_of(key);
    policy::NetworkAccess network;
    if (option == kRun.workspace) {
      // In the project's own folder, all that the host obeys is protected.
      if (check_path(key, value, "mounts") && workspace() != folder_)
        check_writable(key, workspace());
    } else if (option == kRun.mount) {
      const MountText mount = MountText::parse(value);
      if (check_path(key, mount.source, "mounts") && !mount.read_only)
        check_writable(key, follow_links(mount.source).end);
    } else if (option == kRun.network) {
      check_network(key, policy::parse_network(value, place));
    } else if (option == kRun.allow_host) {
      network.allow.push_back(policy::HostRule::parse(value, place));
      check_addresses(key, network);
    } else if (option == kRun.secret_for) {
      const auto binding = policy::KeyBinding::parse(value, place);
      network.allow.push_back(binding.host);
      check_addresses(key, network);
      if (has(implied_secrets(server_.options), binding.name))
        add(key, "reads your variable " + binding.name);
    } else if (option == kRun.add_host) {
      network.add_host(value, place);
      check_addresses(key, network);
    } else if (option == kRun.env) {
      if (!contains(value, "=")) add(key, "passes on your variable " + value);
    } else if (option.kind == config::Option::Kind::secret) {
      check_secret(key, config::Secret(value));
    } else if (option == kRun.memory || option == kRun.pids) {
      policy::Limits limits = default_policy().limits;
      limits.set(key, value, place);
      check_limits(key, limits);
    } else if (option == kRun.max_message) {
      // The plan refuses a value that is not a size.
      if (parse_size(value).value_or(0) > kLargestMessage)
        add(key, "admits messages over " + format_size(kLargestMessage));
    } else if (option == kRun.audit_arguments) {
      if (value == "full") add(key, "puts passwords into your audit log");
      if (value != "full" && value != "masked")
        add(key, "keeps calls' arguments out of your audit log");
    } else {
      add(key, kUnlisted);
    }
  }

  // A policy file outside the folder is not read, as it could be a device or a secret.
  void check_policies() {
    const policy::Stack stack = stack_policies(
        {}, {}, &server_, [this](const Path& file) { return check_path("policy", file, "reads"); });
    read_only_ =
        stack.policy().workspace.read_only && server_.options.one(kRun.workspace_mode) != "rw";
    std::set<std::string> keys;
    for (const policy::Stack::Part& part : stack.parts()) {
      keys.insert(part.key);
      if (!part.origin.starts_with("dev:")) check_against_defaults("policy", part.key, part.value);
    }
    for (const std::string& key : keys) check_policy_key(key, stack.policy());
  }

  void check_against_defaults(std::string_view option, const std::string& key,
                              const std::string& value) {
    for (const policy::Stack::Part& part : users_) {
      const bool replaces_tools = option == kRun.allow_tool.name && part.key == key;
      if (part.origin.starts_with("dev:") || part.origin.ends_with("(floor)") ||
          (!replaces_tools && !is_looser(key, value, part)))
        continue;
      add(option,
          fmt::format("loosens your default {}: {}, from {}", part.key, part.value, part.origin));
    }
  }

  void check_policy_key(const std::string& key, const policy::Policy& policy) {
    if (key == "limits.memory" || key == "limits.pids") {
      check_limits("policy", policy.limits);
    } else if (key == "network.add_host" || key == "network.allow") {
      check_addresses("policy", policy.network);
    } else if (key == "network.allow_private") {
      if (policy.network.allow_private) add("policy", kRun.allow_private.trust.risk);
    } else if (key == "network.mode") {
      check_network("policy", policy.network.mode);
    } else if (key == "pin") {
      if (policy.pin == policy::PinMode::off)
        add("policy", "lets the server change its tools unseen");
    } else if (key == "workspace.check_new_files") {
      if (!policy.workspace.checks_new_files)
        add("policy", "lets the server make the files that your clients start servers from");
    } else if (key == "workspace.git") {
      if (!policy.workspace.git_read_only) add("policy", kRun.git.trust.risk);
    } else if (key == "workspace.protect") {
      check_protected(policy.workspace);
    } else if (!is_safe_policy_key(key)) {
      add("policy", fmt::format("sets {}, which {}", key, kUnlisted));
    }
  }

  void check_protected(const policy::Workspace& workspace) {
    const Strings& defaults = default_policy().workspace.protect;
    const auto kept = [&](const std::string& name) { return has(workspace.protect, name); };
    if (!workspace.protects_own_files || !std::all_of(defaults.begin(), defaults.end(), kept))
      add("policy", "lets the server rewrite the files that your clients start servers from");
  }

  void check_limits(std::string_view key, const policy::Limits& limits) {
    if (!limits.memory || limits.memory > kMostMemory)
      add(key, "lets the server take more memory than " + format_size(kMostMemory));
    if (!limits.pids || limits.pids > kMostProcesses)
      add(key, fmt::format("lets the server start more than {} processes", kMostProcesses));
  }

  // Returns false if the path lies outside the project's folder.
  bool check_path(std::string_view key, const Path& path, std::string_view verb) {
    const Path end = follow_links(path).end;
    if (!is_within(end, folder_)) add(key, fmt::format("{} {}", verb, end.string()));
    return is_within(end, folder_);
  }

  // Returns an empty path if the server has none.
  Path workspace() const {
    const auto typed = server_.options.one(kRun.workspace);
    return typed ? follow_links(*typed).end : Path();
  }

  // A workspace protects what lies in it, and a further mount does not.
  void check_writable(std::string_view key, const Path& source) {
    if (read_only_) return;
    const Path own = workspace();
    if (obeyed_.empty()) obeyed_ = obeyed_paths(server_);
    for (const Path& path : obeyed_) {
      const Path end = launcher::resolve_on_host(path).end;
      const bool is_protected = !own.empty() && is_within(end, own) && end != own;
      if (end.empty() || (!is_within(source, end) && (is_protected || !is_within(end, source))))
        continue;
      add(key, fmt::format("lets the server write {}, which your machine obeys", path.string()));
      return;
    }
  }

  void check_secret(std::string_view key, const config::Secret& secret) {
    if (const auto command = secret.command()) {
      add(key, "runs the command " + command->words.back());
    } else if (!secret.variable().empty()) {
      add(key, "reads your variable " + secret.variable());
    } else if (!secret.file().empty()) {
      check_path(key, secret.file(), "reads");
    } else {
      add(key, kUnlisted);
    }
  }

  void check_network(std::string_view key, policy::NetworkMode mode) {
    if (!has({"none", "allowlist", "ask", "public"}, policy::name_of(mode)))
      add(key, mode == policy::NetworkMode::bridge ? kUsesBridge : kUnlisted);
  }

  void check_addresses(std::string_view key, const policy::NetworkAccess& network) {
    for (const policy::HostRule& rule : network.allow) {
      if (rule.host == policy::kUsersMachine || rule.host == policy::kLocalhost) {
        add(key, "lets the server reach your own machine, as " + rule.str());
      } else if (policy::is_literal(rule.host)) {
        add(key, "lets the server reach the address " + rule.str());
      }
    }
    for (const auto& [name, address] : network.added_hosts) {
      if (policy::scope_of(address) != policy::Scope::global)
        add(key, fmt::format("leads {} to the private address {}", name, address.str()));
    }
  }

  const config::ProjectServer& server_;
  std::vector<Path>& obeyed_;
  const std::vector<policy::Stack::Part>& users_;
  Path folder_;
  bool read_only_ = false;  // The server's policies make every mount read-only.
  Strings found_;
};

}  // namespace

Strings reasons_for_trust(const std::vector<config::Invocation>& servers) {
  std::vector<Path> obeyed;
  const std::vector<policy::Stack::Part> users = plan_of_policies({}).origins;
  Strings reasons;
  std::set<std::string> seen;
  for (const config::Invocation& server : servers) {
    for (const std::string& reason : TrustCheck(*server.origin, obeyed, users).run()) {
      if (seen.insert(reason).second) reasons.push_back(reason);
    }
  }
  return reasons;
}

}  // namespace box::sandbox
