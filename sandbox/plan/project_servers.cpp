#include "sandbox/plan/project_servers.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/mount_text.hpp"
#include "profiles/package.hpp"
#include "sandbox/plan/policies.hpp"
#include "sandbox/plan/project_trust.hpp"

namespace box::sandbox {
namespace {

using config::kRun;
using Variables = config::Project::Variables;

// Gathers the paths of every server, chosen or not, since one may run later or beside this process.
config::ProjectServer shared_paths(const config::Project& project, Variables variables) {
  config::ProjectServer shared;
  const Path folder = project.file().parent_path();
  for (const std::string& name : project.names()) {
    try {
      const config::ProjectServer server = project.server(name, variables);
      if (const auto workspace = server.options.one(kRun.workspace))
        shared.workspaces.push_back(follow_links(*workspace).end);
      for (const std::string& mount : server.options.all(kRun.mount))
        shared.mount_sources.push_back(follow_links(MountText::parse(mount).source).end);
      stack_policies({}, {}, &server, [&](const Path& file) {
        shared.policy_files.push_back(tidy(file));
        return variables == Variables::read || is_within(follow_links(file).end, folder);
      });
    } catch (const UsageError&) {
      // The error is reported when that server is chosen.
    }
  }
  return shared;
}

}  // namespace

std::vector<config::Invocation> project_servers(const config::Invocation& given,
                                                const Strings& names, const config::Options& base) {
  const auto project = config::Project::load(given.options.one(config::kFileOption));
  const bool trusted = given.options.has(config::kTrustOption);
  const Variables variables = trusted ? Variables::read : Variables::unread;
  const config::ProjectServer shared = shared_paths(project, variables);
  std::vector<config::Invocation> servers;
  Strings seen;
  for (const std::string& name : names.empty() ? project.names() : names) {
    if (has(seen, name)) continue;
    seen.push_back(name);
    const auto origin =
        std::make_shared<config::ProjectServer>(project.server(name, variables, base));
    origin->workspaces = shared.workspaces;
    origin->mount_sources = shared.mount_sources;
    origin->policy_files = shared.policy_files;
    servers.push_back({origin->options,
                       {profiles::with_absolute_path(origin->server, origin->file.parent_path())},
                       given.args.empty() ? origin->args : given.args,
                       origin});
    servers.back().options.overlay(given.options);
  }
  if (const Strings reasons = trusted ? Strings() : reasons_for_trust(servers); !reasons.empty()) {
    throw UsageError(
        fmt::format("{} reaches past its own folder, or loosens a default:\n  {}\nIf you have read "
                    "it and mean that, add --trust",
                    project.file().string(), join(reasons, "\n  ")));
  }
  return servers;
}

config::Invocation named_server(const config::Invocation& given) {
  if (given.options.has(config::kFileOption)) return project_servers(given, given.operands).at(0);
  if (given.options.has(config::kTrustOption))
    throw UsageError("--trust is for a project file; name one with -f FILE, or drop it");
  config::Invocation server = given;
  for (std::string& typed : server.operands) typed = profiles::with_absolute_path(typed);
  return server;
}

}  // namespace box::sandbox
