#include "clients/wrap/source_check.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "profiles/build_choices.hpp"
#include "profiles/installed_copy.hpp"
#include "profiles/package.hpp"
#include "profiles/package_source.hpp"

namespace box::clients {

void check_same_source(const RunnerCommand& command, const Variables& env, const Path& folder) {
  const profiles::Package package = profiles::Package::parse(command.server).value();
  const bool runs_pipx = command.runs_pipx;
  for (const auto& [name, value] : command.source) {
    if (env.contains(name) && env.at(name) != value)
      throw UsageError("its env and its options name different registries; keep one");
  }
  const auto source_in = [&](const profiles::Environment& variables) {
    return profiles::PackageSource::find(package.runtime(), package.name, variables, folder);
  };
  const profiles::Environment own = profiles::BuildChoices(package).environment().overlaid_with(
      {{command.source.begin(), command.source.end()}});
  const profiles::Environment with_entry = own.overlaid_with({{env.begin(), env.end()}});
  const profiles::PackageSource source = source_in(own);
  // An .npmrc may use the token that the server gets, so only the package managers' own variables
  // count as a change to how they connect.
  profiles::Environment settings = own;
  for (const auto& [name, value] : env) {
    if (profiles::is_package_manager_variable(name)) settings.variables.emplace_back(name, value);
  }
  // The file may be a stranger's, so its variables never steer a build.
  if (source_in(with_entry).fingerprint != source.fingerprint ||
      source_in(settings).files != source.files) {
    throw UsageError(fmt::format(
        "its env changes how its package is installed. If you trust that, set those variables in "
        "your shell too, or move them to your {}, and wrap again",
        package.scheme == "npx" ? "~/.npmrc" : "uv.toml or pip.conf"));
  }
  if (!source.refusal.empty()) throw UsageError(source.refusal);
  if (!source.project_conflict.empty()) throw UsageError(source.project_conflict);
  if (runs_pipx && source.overrides_pip)
    throw UsageError("pipx takes pip's index, but a build would take uv's; set both to the same");

  if (package.wants_latest) return;
  Path copy = profiles::copy_in_project(package, folder);
  if (copy.empty() && !runs_pipx) copy = profiles::copy_of_user(package, with_entry);
  if (!copy.empty()) {
    throw UsageError(
        fmt::format("it may run {}, which may not be the registry's package. If you mean the "
                    "registry's, write {}@latest in the entry",
                    copy.string(), package.name));
  }
}

}  // namespace box::clients
