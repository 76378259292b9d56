#include "launcher/placement.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/os/system.hpp"
#include "launcher/init_program.hpp"
#include "launcher/mounts/mounts.hpp"
#include "launcher/secret_arguments.hpp"

namespace box::launcher {
namespace {

void check_limits(const Spec& spec, const EngineFacts& engine) {
  Strings flags;
  if (spec.memory && !engine.limits_memory) flags.emplace_back("--memory none");
  if (spec.cpus && !engine.limits_cpus) flags.emplace_back("--cpus none");
  if (spec.pids && !engine.limits_pids) flags.emplace_back("--pids none");
  if (flags.empty()) return;
  throw Failure(fmt::format(
      "this engine would ignore the limits, as it lacks their cgroup controllers. Give it those (a "
      "rootless engine needs cgroup v2), or run without them: {}",
      join(flags, " ")));
}

void check_lock(const Spec& spec, const Image& image) {
  if (!spec.locked) return;
  const LockedImage& locked = *spec.locked;
  if (!locked.version.empty() && locked.version != image.version) {
    throw Failure(
        fmt::format("the image {} holds version '{}', not the locked {}; run 'mcp-box build {}'",
                    spec.server.image, image.version, locked.version, spec.server.typed));
  }
  if (!locked.digests || image.is_any_of(*locked.digests)) return;
  throw Failure(
      fmt::format("the image {} is {}, not the locked {}. Get that image, or run 'mcp-box lock' if "
                  "you trust the new one",
                  spec.server.image, image.id, join(*locked.digests, " or ")));
}

void check_digest(const Spec& spec, const Image& image) {
  if (spec.digest.empty() || image.is_any_of({spec.digest})) return;
  throw Failure(
      fmt::format("the image {} is {}, not the {} that was asked for. Get that image, or pin the "
                  "new one if you trust it",
                  spec.server.image, image.id, spec.digest));
}

// Relabelling would change the user's files, and take them from other confined programs.
void check_labels(const Spec& spec, const EngineFacts& engine) {
  if (!engine.selinux || !engine.local) return;
  for (const Mount& mount : spec.mounts) {
    if (mount.role == Mount::Role::hiding || contains(selinux_label(mount.source), ":container_"))
      continue;
    throw Failure(fmt::format(
        "SELinux would keep the server from {}, and mcp-box relabels nothing. To allow it, run: {}",
        mount.source.string(),
        shell_line({"chcon", "-R", "-t", "container_file_t", mount.source})));
  }
}

// Guards are chosen by the files that we see. A virtual machine may share those with us, but
// another machine has its own.
bool needs_shared_files(const Spec& spec, const EngineFacts& engine) {
  if (engine.local || spec.guarded.empty() || spec.workspace() == nullptr) return false;
  // A workspace that `config` chose is scratch space, in which nobody starts a client or git. It
  // is known by its name, since a client does not pass XDG_DATA_HOME on.
  return std::ranges::any_of(spec.guarded, &GuardedPath::named) ||
         !spec.workspace()->source.parent_path().native().ends_with("/mcp-box/workspaces");
}

void check_host_program(const Spec& spec, const EngineFacts& engine) {
  if (spec.server.kind != profiles::Server::Kind::host ||
      (engine.local && !engine.selinux && !engine.snap))
    return;
  throw Failure(
      fmt::format("host:// needs this machine's own system folders, but {}. Build the server's "
                  "folder as a package, with npx://./DIR or uvx://./DIR",
                  !engine.local ? "the engine is remote, or in a virtual machine"
                                : "SELinux or snap keeps the engine from them"));
}

// Returns an option that only the init can carry out, or "" if the spec has none.
std::string_view needs_init(const Spec& spec) {
  if (!spec.writable.empty()) return "--writable";
  if (!secrets_named_in(spec.args).empty()) return "{secret:KEY} in the arguments";
  // Only the init keeps that user from leaving a setuid program in a folder of ours.
  const bool writes_host = !std::ranges::all_of(spec.mounts, &Mount::read_only);
  return spec.uses_image_user && writes_host ? "--user image with a writable mount" : "";
}

// A stranger's server looks in its HOME for what was mounted in the home of the image's user.
void add_home_mounts(const Spec& spec, const Image& image, std::vector<Mount>& mounts) {
  if (spec.server.kind != profiles::Server::Kind::image || spec.uses_image_user ||
      spec.mounts_at(spec.home))
    return;
  const std::vector<Mount> given = mounts;
  for (Mount mount : given) {
    // Guards and reserved names would not hold under a second path.
    const auto overlaps = [&](const Mount& other) {
      return other.role != Mount::Role::extra &&
             (is_within(other.source, mount.source) || is_within(mount.source, other.source));
    };
    if (std::ranges::any_of(given, overlaps)) continue;
    Path home = image.home;
    // A user that has only a number has some folder in /home.
    if (home.empty() && mount.target.starts_with("/home/"))
      home = Path("/home") / cut(mount.target.substr(6), '/').first;
    if (!home.has_relative_path() || !is_within(mount.target, home) ||
        is_within(mount.target, spec.home) || spec.shows(mount.target))
      continue;
    mount.target = tidy(spec.home / Path(mount.target).lexically_relative(home));
    if (spec.mount_holding(mount.target) == nullptr) mounts.push_back(mount);
  }
}

// A stranger's image may keep its code anywhere, as in /app.
std::vector<Mount> mounts_for(const Spec& spec, const Image& image) {
  Strings needed = image.entrypoint;
  append(needed, spec.args.empty() ? image.command : Strings());
  needed.push_back(image.working_folder);
  std::vector<Mount> mounts = spec.mounts;
  for (const Mount& alias : spec.mounts) {
    const auto covered = [&](const std::string& path) { return is_within(path, alias.target); };
    if (alias.role != Mount::Role::alias || std::ranges::none_of(needed, covered)) continue;
    std::erase_if(mounts, [&](const Mount& mount) { return covered(mount.target); });
  }
  add_home_mounts(spec, image, mounts);
  return mounts;
}

// Returns an empty text if the engine can mount files from our state folder.
std::string_view why_no_files(const EngineFacts& engine) {
  if (!engine.local) return "the engine is remote, or in a virtual machine";
  if (engine.selinux) return "SELinux keeps containers from mcp-box's files";
  if (engine.snap) return "snap keeps Docker from mcp-box's files";
  if (engine.remaps_users) return "the engine remaps users";
  return "";
}

std::string why_no_init(const EngineFacts& engine) {
  if (!init_program(engine.architecture).empty()) return "";
  return fmt::format("this build of mcp-box has no init for {} engines", engine.architecture);
}

std::string why_not_direct(const EngineFacts& engine) {
  if (!why_no_files(engine).empty()) return std::string(why_no_files(engine));
  if (!can_pass_descriptors_to_containers()) return "this build of mcp-box passes no pipes";
  if (is_noexec(state_folder() / "run")) return "the state folder is noexec; MCP_BOX_HOME moves it";
  return "";
}

void choose_transport(const Spec& spec, Placement& placement) {
  if (spec.transport == Transport::attach) return;
  placement.reason = why_no_init(placement.engine);
  if (placement.reason.empty()) {
    if (spec.transport != Transport::shared) placement.reason = why_not_direct(placement.engine);
    const bool is_direct = spec.transport != Transport::shared && placement.reason.empty();
    placement.transport = is_direct ? Transport::direct : Transport::shared;
  }
  if (spec.transport == Transport::automatic || spec.transport == placement.transport) return;
  throw Failure(fmt::format("--transport {} can't be had: {}. Use --transport auto",
                            name_of(spec.transport), placement.reason));
}

// Throws if the spec asks for something that only the init can do.
void check_without_init(const Spec& spec, const Placement& placement) {
  const std::string why = placement.reason.empty() ? "--transport attach" : placement.reason;
  if (spec.needs_certificates && !placement.mounts_from_folder) {
    throw Failure(fmt::format(
        "--ca-cert can't reach the box without the init ({}), as {}. Put the certificate in the "
        "image",
        why, why_no_files(placement.engine)));
  }
  if (spec.needs_gate) {
    throw NoGate(fmt::format("the network's gate can't run without the init ({}). {}", why,
                             spec.gate_ports.empty()
                                 ? "--publish needs it"
                                 : "-n bridge gives an unchecked network instead"));
  }
  if (!needs_init(spec).empty()) {
    throw Failure(fmt::format("{} needs the init, which can't be had ({}); drop one of the two",
                              needs_init(spec), why));
  }
  if (placement.checks_sharing && !why_no_init(placement.engine).empty()) {
    throw Failure(fmt::format(
        "can't check that the engine shares the workspace with this machine, as {}. Run mcp-box on "
        "the engine's machine",
        why_no_init(placement.engine)));
  }
}

Path folder_for(const Placement& placement) {
  if (!placement.mounts_from_folder && !placement.needs_volume()) return {};
  // Snap keeps Docker's CLI out of hidden folders, such as our state folder.
  if (placement.engine.local && placement.engine.snap)
    return home_folder() / "snap/docker/common/mcp-box" / placement.container;
  return state_folder() / "run" / placement.container;
}

}  // namespace

Placement Placement::choose(const Spec& spec, const EngineFacts& engine, const Image& image) {
  check_host_program(spec, engine);
  check_limits(spec, engine);
  check_digest(spec, image);
  check_lock(spec, image);
  check_labels(spec, engine);
  Placement placement{.container = spec.container_name(),
                      .image = image,
                      .engine = engine,
                      .mounts = mounts_for(spec, image),
                      .has_image_user = spec.uses_image_user};
  for (const std::string& typed : spec.writable) {
    const std::string folder =
        typed == "." ? writable_folder(spec, "/" + image.working_folder) : typed;
    if (!has(placement.writable, folder)) placement.writable.push_back(folder);
  }
  // To rootless Docker the caller is root, and other ids are nobody's. Podman can keep the ids.
  if (!engine.rootless || engine.podman) {
    placement.uid = ::getuid();
    placement.gid = ::getgid();
  }
  choose_transport(spec, placement);
  placement.checks_sharing = needs_shared_files(spec, engine);
  placement.mounts_from_folder =
      placement.transport != Transport::shared && why_no_files(engine).empty();
  placement.folder = folder_for(placement);
  if (!placement.has_init()) check_without_init(spec, placement);
  return placement;
}

json::Object Placement::describe(const Path& program) const {
  json::Object fields;
  fields.text("container", container).text("image", image.id).text("transport", name_of(transport));
  if (!reason.empty()) fields.text("reason", reason);
  if (!image.version.empty()) fields.text("package_version", image.version);
  fields.text("engine", program.string())
      .text("user", has_image_user ? image.user : fmt::format("{}:{}", uid, gid));
  return fields.raw("mounts", launcher::describe(mounts));
}

}  // namespace box::launcher
