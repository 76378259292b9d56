#include "sandbox/plan/plan_host.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/os/system.hpp"
#include "launcher/host/host_command.hpp"
#include "launcher/mounts/host_paths.hpp"
#include "profiles/host_server.hpp"

namespace box::sandbox {
namespace {

// Of /etc, the box gets only what finds programs, libraries and the public certificates.
constexpr std::array kSystemSettings{"/etc/alternatives",
                                     "/etc/ld.so.cache",
                                     "/etc/ssl/certs",
                                     "/etc/ca-certificates/extracted",
                                     "/etc/pki/ca-trust/extracted",
                                     "/etc/pki/tls/certs"};

void mount_read_only(launcher::Spec& spec, const Path& path, const launcher::MountRules& rules) {
  if (!exists(status_of(path)) || spec.shows(path)) return;
  const Path source = rules.check(path, spec.server.typed, false);
  if (const launcher::Mount* other = spec.mount_holding(path)) {
    throw UsageError(
        fmt::format("--mount: {} covers {}, which the server needs; choose another place",
                    other->target, path.string()));
  }
  spec.mounts.push_back({source, path, true, launcher::Mount::Role::system});
}

// With --exec, arguments that begin with a program's name are a command of their own.
bool names_own_program(const launcher::Spec& spec) {
  return spec.exec && !spec.args.empty() && launcher::is_system_program(spec.args[0]);
}

// A server that rewrote its code could do more on its next start, or once it is out of the box.
void protect_code(Plan& plan, const launcher::HostNeeds& needs) {
  launcher::Spec& spec = plan.spec;
  for (const Path& path : needs.paths) {
    const Path real = launcher::resolve_on_host(path).end;
    const launcher::Mount* around = spec.mount_holding(real);
    if (!plan.workspace.empty() && is_within(real, plan.workspace)) {
      if (real != plan.workspace && !spec.workspace()->read_only) spec.guarded.push_back({real});
    } else if (spec.shows(real) && !around->read_only && around->source != real) {
      spec.mounts.push_back({real, real, true, launcher::Mount::Role::system});
    }
  }
}

}  // namespace

void add_host_program(Plan& plan, const config::Invocation& invocation,
                      const launcher::MountRules& rules) {
  launcher::Spec& spec = plan.spec;
  if (kIsMacOs) {
    throw UsageError(fmt::format(
        "{}: a box runs Linux, so it can't run a program of this Mac; for a server's folder, use "
        "npx://./DIR or uvx://./DIR",
        spec.server.typed));
  }
  std::error_code no_working_folder;
  const Path start = invocation.origin ? invocation.origin->file.parent_path()
                                       : std::filesystem::current_path(no_working_folder);
  const bool is_other_command = names_own_program(spec);
  std::vector<Path> open_folders;
  for (const launcher::Mount& mount : spec.mounts) {
    if (!mount.read_only || &mount == spec.workspace()) open_folders.push_back(mount.source);
  }
  const launcher::HostCommand command =
      launcher::find_host_command(spec.server.typed.substr(profiles::kHostScheme.size()),
                                  is_other_command ? Strings() : spec.args, spec,
                                  {.start = start, .open_folders = open_folders, .rules = rules});
  for (const Path folder : profiles::kSystemFolders) {
    if (!is_symlink(launcher::link_status_of(folder))) mount_read_only(spec, folder, rules);
  }
  for (const Path path : kSystemSettings) mount_read_only(spec, path, rules);
  // The set is sorted, so a folder comes before what it holds.
  for (const Path& path : command.needs.paths) mount_read_only(spec, path, rules);
  protect_code(plan, command.needs);
  // The user's own variables come later, and so take the place of these.
  for (const auto& [name, value] : command.needs.variables)
    spec.variables.insert(spec.variables.begin(), {name, value});
  append(plan.warnings, command.needs.warnings);

  const bool is_in_project = plan.workspace.empty() || is_within(start, plan.workspace);
  if (spec.shows(start) && (is_in_project || command.finds_code_by_working_folder)) {
    spec.workdir = start;
  } else if (!plan.workspace.empty() && spec.shows(plan.workspace)) {
    spec.workdir = plan.workspace;
  }
  if (is_other_command) return;
  spec.command = {command.program};
  spec.args = command.args;
}

}  // namespace box::sandbox
