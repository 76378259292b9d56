#include "launcher/placement.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/linux.hpp"
#include "base/os/paths.hpp"
#include "launcher/docker/engine.hpp"
#include "launcher/mounts/mounts.hpp"
#include "launcher/secret_arguments.hpp"

namespace box::launcher {
namespace {

#if defined(__x86_64__)
constexpr std::string_view kArchitecture = "amd64";
#elif defined(__aarch64__)
constexpr std::string_view kArchitecture = "arm64";
#else
constexpr std::string_view kArchitecture = "unknown";
#endif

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

// Guards are chosen by the files that we see. A virtual machine shares those with
// us, but another machine has its own, and we can tell the two apart only by what is missing here.
void check_guards(const Spec& spec, const EngineFacts& engine) {
  if (engine.local || spec.guarded.empty()) return;
  std::error_code ignored;
  for (const GuardedPath& guarded : spec.guarded) {
    if (!guarded.named || exists(status_of(guarded.path))) continue;
    throw Failure(fmt::format(
        "can't {0} {1}: it does not exist here, and the engine is remote or in a virtual machine, "
        "where it may. Run mcp-box on the engine's machine, make the path here too, or don't {0} "
        "it",
        guarded.hidden ? "hide" : "protect", guarded.path.string()));
  }
  const Path& workspace = spec.workspace()->source;
  const std::string endpoint = engine.podman ? environment("CONTAINER_HOST") : docker_endpoint();
  const bool over_network = !endpoint.empty() && !endpoint.starts_with("unix://");
  // A workspace that `config` chose is scratch space, in which nobody starts a client or git. It
  // is known by its name, since a client does not pass XDG_DATA_HOME on.
  if (!over_network || workspace.parent_path().native().ends_with("/mcp-box/workspaces")) return;
  if (exists(status_of(workspace)) && !std::filesystem::is_empty(workspace, ignored)) return;
  throw Failure(fmt::format(
      "can't protect .git and clients' settings in {}: it is empty here, and the engine is remote. "
      "Run mcp-box on the engine's machine, or use a policy with 'workspace: {{mode: ro}}' or "
      "'workspace: {{protect: null, git: rw}}'",
      workspace.string()));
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

std::string_view why_no_init(const Spec& spec, const Placement& placement) {
  if (placement.folder.empty()) return why_no_files(placement.engine);
  // An image names its own architecture, and must not get out of the init's filter by a false name.
  const bool needs_filter = !std::ranges::all_of(spec.guarded, &GuardedPath::hidden);
  const std::string& architecture = placement.image.architecture;
  if (!needs_filter && !architecture.empty() && architecture != kArchitecture)
    return "the image is for another architecture";
  if (is_noexec(placement.folder)) return "the state folder is noexec; MCP_BOX_HOME moves it";
  return "";
}

}  // namespace

Placement Placement::choose(const Spec& spec, const EngineFacts& engine, const Image& image) {
  check_host_program(spec, engine);
  check_limits(spec, engine);
  check_digest(spec, image);
  check_lock(spec, image);
  check_labels(spec, engine);
  check_guards(spec, engine);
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
  if (why_no_files(engine).empty()) placement.folder = state_folder() / "run" / placement.container;
  if (spec.needs_certificates && placement.folder.empty()) {
    throw Failure(
        fmt::format("--ca-cert can't reach the box, as {}. Put the certificate in the image",
                    why_no_files(engine)));
  }
  if (spec.transport != Transport::attach) {
    placement.why_not_direct = why_no_init(spec, placement);
    placement.direct = placement.why_not_direct.empty();
  }
  if (!placement.direct && spec.needs_gate) {
    throw NoGate(fmt::format(
        "the network's gate can't run on the engine's stream ({}). {}",
        spec.transport == Transport::attach ? "--transport attach" : placement.why_not_direct,
        spec.gate_ports.empty() ? "--publish needs it"
                                : "-n bridge gives an unchecked network instead"));
  }
  if (!placement.direct && !needs_init(spec).empty()) {
    throw Failure(fmt::format(
        "{} needs the direct transport, which can't be had ({}); drop it, or use a local engine",
        needs_init(spec),
        spec.transport == Transport::attach ? "--transport attach" : placement.why_not_direct));
  }
  if (!placement.direct && spec.transport == Transport::direct) {
    throw Failure(fmt::format("--transport direct can't be had: {}. Use --transport auto",
                              placement.why_not_direct));
  }
  return placement;
}

json::Object Placement::describe(const Path& program) const {
  json::Object fields;
  fields.text("container", container)
      .text("image", image.id)
      .text("transport", direct ? "direct" : "attach");
  if (!why_not_direct.empty()) fields.text("reason", why_not_direct);
  if (!image.version.empty()) fields.text("package_version", image.version);
  fields.text("engine", program.string())
      .text("user", has_image_user ? image.user : fmt::format("{}:{}", uid, gid));
  return fields.raw("mounts", launcher::describe(mounts));
}

}  // namespace box::launcher
