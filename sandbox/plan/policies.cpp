#include "sandbox/plan/policies.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "config/client_table.hpp"
#include "launcher/mounts/mount_rules.hpp"
#include "profiles/policies.hpp"

namespace box::sandbox {

policy::Stack stack_policies(const Strings& references, const Path& workspace,
                             const config::ProjectServer* origin,
                             const std::function<bool(const Path&)>& may_read) {
  policy::Stack stack([workspace, may_read](const std::string& reference,
                                            const Path& folder) -> policy::Source {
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
  });
  stack.apply("dev");
  for (const yaml::Node& node : origin != nullptr ? origin->policies : std::vector<yaml::Node>()) {
    const Path folder = origin->file.parent_path();
    node.checked([&] {
      node.is_map() ? stack.apply(node, node.place(), folder) : stack.apply(node.text(), folder);
    });
  }
  for (const std::string& reference : references) stack.apply(reference);
  return stack;
}

const policy::Policy& default_policy() {
  static const policy::Policy policy = stack_policies({}).policy();
  return policy;
}

}  // namespace box::sandbox
