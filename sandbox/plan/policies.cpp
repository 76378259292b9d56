#include "sandbox/plan/policies.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "config/client_table.hpp"
#include "config/path_typos.hpp"
#include "launcher/mounts/host_paths.hpp"
#include "launcher/mounts/mount_rules.hpp"
#include "profiles/policies.hpp"

namespace box::sandbox {
namespace {

policy::Resolver resolver_for(const Path& workspace,
                              const std::function<bool(const Path&)>& may_read) {
  return [workspace, may_read](const std::string& reference, const Path& folder) -> policy::Source {
    // A name comes first, so that no file in a cloned repository can pose as `readonly`.
    if (const auto text = profiles::policy_text(reference)) {
      return {reference,
              replace_all(*text, "CLIENT_SETTINGS", join(config::project_settings_names(), ", "))};
    }
    const Path file = user_path_from(folder, reference, "policy");
    if (may_read && !may_read(file)) return {file, "{}"};
    launcher::refuse_planted_link(file, workspace, "policy");
    if (auto text = read_file(file)) return {follow_links(file).end, std::move(*text), file};
    throw UsageError(fmt::format("there is no policy '{}', and no file {}; {}", reference,
                                 file.string(), suggest(reference, profiles::policy_names())));
  };
}

void apply_policies_in(const config::ProjectServer* file, policy::Stack& stack) {
  for (const yaml::Node& node : file != nullptr ? file->policies : std::vector<yaml::Node>()) {
    const Path folder = file->file.parent_path();
    node.checked([&] {
      node.is_map() ? stack.apply(node, node.place(), folder) : stack.apply(node.text(), folder);
    });
  }
}

policy::Stack stack_on_dev(policy::Resolver resolver, const config::ProjectServer* defaults,
                           const config::ProjectServer* origin, const Strings& references) {
  policy::Stack stack(std::move(resolver));
  stack.apply("dev");
  apply_policies_in(defaults, stack);
  stack.allow_repeats();
  apply_policies_in(origin, stack);
  for (const std::string& reference : references) stack.apply(reference);
  return stack;
}

// A floor holds for every workspace, so it can name nothing outside one.
void check_floor_paths(const policy::Stack& stack) {
  Strings paths = stack.policy().workspace.hide;
  append(paths, stack.policy().workspace.protect);
  for (const std::string& path : paths) {
    const auto slip = config::typo_in_path("/dev/null", path);
    if (slip) throw UsageError(fmt::format("'{}' {}", path, *slip));
    if (path.starts_with('/') || path.starts_with('~') || has(split(path, '/'), "..") ||
        has({"", ".", "./"}, path))
      throw UsageError(fmt::format("'{}' is not a path within a workspace, such as **/.env", path));
  }
}

}  // namespace

policy::Stack stack_policies(const Strings& references, const Path& workspace,
                             const config::ProjectServer* origin,
                             const std::function<bool(const Path&)>& may_read) {
  return stack_on_dev(resolver_for(workspace, may_read), nullptr, origin, references);
}

policy::Stack stack_policies_of(const config::Invocation& invocation, const Path& workspace) {
  return stack_on_dev(resolver_for(workspace, nullptr), invocation.user_defaults.get(),
                      invocation.origin.get(), invocation.options.all(config::kRun.policy));
}

std::shared_ptr<const policy::Floor> read_floor(const Path& file) {
  using std::filesystem::file_type;
  // A link that leads nowhere, or a folder that can't be read, may stand for a floor.
  const Path folder = file.parent_path();
  if (launcher::link_status_of(file).type() == file_type::not_found &&
      (!is_symlink(launcher::link_status_of(folder)) || exists(status_of(folder))))
    return nullptr;
  try {
    policy::Stack stack(resolver_for({}, nullptr));
    stack.apply(file);
    check_floor_paths(stack);
    return std::make_shared<policy::Floor>(stack);
  } catch (const UsageError& error) {
    throw yaml::PlacedError(fmt::format("no server can start until an administrator mends {}: {}",
                                        file.string(), error.what()));
  }
}

const PolicyOption* policy_option_for(std::string_view name_or_key) {
  using config::kRun;
  static const std::vector<PolicyOption> all{{kRun.allow_tool, "tools.allow", true},
                                             {kRun.deny_tool, "tools.deny", true},
                                             {kRun.ask_tool, "tools.ask", true},
                                             {kRun.hide, "workspace.hide", true},
                                             {kRun.git, "workspace.git"},
                                             {kRun.workspace_mode, "workspace.mode"},
                                             {kRun.network, "network.mode"},
                                             {kRun.allow_host, "network.allow", true},
                                             {kRun.add_host, "network.add_host", true},
                                             {kRun.allow_private, "network.allow_private"},
                                             {kRun.memory, "limits.memory"},
                                             {kRun.cpus, "limits.cpus"},
                                             {kRun.pids, "limits.pids"}};
  const auto found = std::ranges::find_if(all, [&](const PolicyOption& each) {
    return each.option.name == name_or_key || each.key == name_or_key;
  });
  return found != all.end() ? &*found : nullptr;
}

const policy::Policy& default_policy() {
  static const policy::Policy policy = stack_policies({}).policy();
  return policy;
}

}  // namespace box::sandbox
