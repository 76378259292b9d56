#include "cli/boxing_source.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "profiles/build_choices.hpp"
#include "profiles/installed_copy.hpp"
#include "profiles/package_source.hpp"

namespace box::cli {

void check_same_source(const config::ClientEntry& entry, const profiles::Package& package,
                       bool runs_pipx, const Path& folder) {
  const auto source_in = [&](const profiles::Environment& variables) {
    return profiles::PackageSource::find(package.runtime(), package.name, variables, folder);
  };
  const profiles::Environment own = profiles::BuildChoices(package).environment();
  const profiles::Environment entrys = own.overlaid_with({{entry.env.begin(), entry.env.end()}});
  const profiles::PackageSource source = source_in(own);
  // The file may be a stranger's, so its variables never steer a build.
  if (const profiles::PackageSource asked = source_in(entrys);
      asked.files != source.files || asked.fingerprint != source.fingerprint) {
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
  if (copy.empty() && !runs_pipx) copy = profiles::copy_of_user(package, entrys);
  if (!copy.empty()) {
    throw UsageError(
        fmt::format("it may run {}, which may not be the registry's package. If you mean the "
                    "registry's, write {}@latest in the entry",
                    copy.string(), package.name));
  }
}

}  // namespace box::cli
