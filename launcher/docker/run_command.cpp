#include "launcher/docker/run_command.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/os/system.hpp"
#include "base/text/digest.hpp"
#include "base/workspace.hpp"
#include "launcher/docker/init_volumes.hpp"
#include "launcher/docker/server_setup.hpp"
#include "launcher/init/protocol.hpp"
#include "launcher/secret_arguments.hpp"
#include "profiles/shell.hpp"

namespace box::launcher {
namespace {

// Podman may lower its own process limit to this, the smallest usual pid_max.
constexpr rlim_t kPodmanUlimit = 32768;

// --mount takes CSV, so a comma in a path could otherwise add options.
std::string csv_field(const std::string& field) {
  if (field.find_first_of(",\"") == std::string::npos) return field;
  return "\"" + replace_all(field, "\"", "\"\"") + "\"";
}

void add_mount(Strings& words, const Mount& mount) {
  append(words,
         {"--mount",
          fmt::format("type=bind,{},{}{}", csv_field("source=" + mount.source.string()),
                      csv_field("target=" + mount.target), mount.read_only ? ",readonly" : "")});
}

void add_hiding_mount(Strings& words, const Mount& mount, const Placement& placement) {
  const bool folder = is_directory(status_of(mount.source));
  if (placement.mounts_from_folder) {
    add_mount(words, {placement.folder / (folder ? kHidingFolder : kHidingFile), mount.target});
  } else if (folder) {
    // Nobody may list or enter the folder, or git would take its files for deleted. Docker ignores
    // a mode of 0. By default Podman would copy what is to be hidden into the new folder.
    append(words, {"--mount", fmt::format("type=tmpfs,{},ro=true,tmpfs-size=4096,tmpfs-mode=200{}",
                                          csv_field("target=" + mount.target),
                                          placement.engine.podman ? ",notmpcopyup" : "")});
  } else {
    add_mount(words, {"/dev/null", mount.target});
  }
}

void add_scratch_folders(Strings& words, const Spec& spec, const Placement& placement) {
  Strings added;
  const auto add = [&](std::string_view target, std::string_view options, std::string_view mode) {
    if (std::ranges::count(placement.mounts, target, &Mount::target) > 0 || has(added, target))
      return;
    added.emplace_back(target);
    std::string access = fmt::format("mode={},uid={},gid={}", mode, placement.uid, placement.gid);
    // Where the image has the folder, the runtime may keep its mode, so the owner matters.
    if (placement.has_image_user)
      access = fmt::format("mode=1777{}", has(placement.writable, target) ? kImageUserOption : "");
    // Podman 4 can't set an owner. There is only one user to let in.
    if (placement.engine.podman) access = "mode=1777,notmpcopyup";
    append(words, {"--tmpfs", fmt::format("{}:{},nosuid,nodev,{},{}", target,
                                          spec.lacks_project && target == kWorkspace ? "ro" : "rw",
                                          options, access)});
  };
  for (const std::string& folder : placement.writable)
    add(folder, fmt::format("exec,size={}", init::kCopyBytes), "755");
  add("/tmp", "noexec,size=512m", "1777");
  add("/run", "noexec,size=16m", "755");
  // Podman 5 makes its own read-only under --read-only-tmpfs=false. The size is Docker's default.
  if (placement.engine.podman) add("/dev/shm", "noexec,size=64m", "1777");
  // Programs unpack helpers into their caches, and people build in a workspace.
  add(spec.home, "exec,size=512m", "700");
  add(kWorkspace, "exec,size=512m", "755");
  // Tests and installers run programs from their temporary folder.
  if (spec.server.identity == profiles::shell::kName)
    add(profiles::shell::kTempFolder, "exec,size=512m", "1777");
  // Else the engine would make each a writable folder, of any size, on the host's disk.
  for (const std::string& volume : placement.image.volumes) {
    if (!is_made_of(volume, "/._-+@ ")) {
      throw Failure(fmt::format(
          "the image declares the volume '{}', which can't be covered; rebuild it without",
          volume));
    }
    add(tidy(volume), "noexec,size=512m", "755");
  }
}

void add_limits(Strings& words, const Spec& spec) {
  if (spec.memory) {
    const std::string bytes = std::to_string(*spec.memory);
    append(words, {"--memory", bytes, "--memory-swap", bytes});
  }
  if (spec.cpus) append(words, {"--cpus", fmt::to_string(*spec.cpus)});
  if (spec.pids) append(words, {"--pids-limit", std::to_string(*spec.pids)});
}

void add_podman_options(Strings& words, const Spec& spec, const EngineFacts& engine) {
  // By default it passes on our proxy variables, adds unsized scratch folders and limits processes.
  append(words, {"--http-proxy=false", "--read-only-tmpfs=false"});
  if (!spec.pids && engine.limits_pids)
    words.push_back(fmt::format("--pids-limit={}", kUnlimitedPids));
  // Its `rm --force` would wait 10 s more.
  words.emplace_back("--stop-timeout=0");
  // Even with no terminal, it would hold back a byte of stdin that looks like Ctrl-P.
  words.emplace_back("--detach-keys=");
  if (engine.rootless && !spec.uses_image_user) words.emplace_back("--userns=keep-id");
  append(words, runtime_workarounds(engine));
}

// Docker's CLI fills in each one that is not on its command line, even over an --env-file. There a
// given value goes by the CLI's own environment.
void override_proxies(Command& command, const Spec& spec, const Placement& placement) {
  for (const std::string upper :
       {"HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY"}) {
    for (const std::string& name : {upper, lower(upper)}) {
      const auto named = [&](const Variable& variable) { return variable.name == name; };
      const auto given = std::find_if(spec.variables.rbegin(), spec.variables.rend(), named);
      const bool passed = given != spec.variables.rend() && !placement.has_init();
      append(command.words, {"--env", passed ? name : name + "="});
      if (passed) command.environment.push_back(name + "=" + given->value);
    }
  }
}

void add_volume(Strings& words, const std::string& name, std::string_view target) {
  append(words, {"--volume", fmt::format("{}:{}:ro,nocopy", name, target)});
}

void add_shared_transport(Strings& words, const Spec& spec, const Placement& placement) {
  const InitVolumes volumes(spec, placement);
  add_volume(words, volumes.main_name(), init::kFolder);
  if (!volumes.etc_name().empty()) add_volume(words, volumes.etc_name(), "/etc");
  // Else each engine would mount a file of its own over one of ours.
  if (placement.engine.podman && !placement.has_image_user) words.emplace_back("--passwd=false");
  if (!placement.engine.podman && placement.has_gate(spec))
    append(words, {"--dns", "127.0.0.1", "--dns-search", "."});
  append(words, {"--interactive", "--init=false", "--entrypoint", volumes.program()});
}

void add_transport(Strings& words, const Spec& spec, const Placement& placement) {
  if (placement.transport == Transport::shared) return add_shared_transport(words, spec, placement);
  if (placement.mounts_from_folder) {
    for (const auto& [name, text] : etc_files(spec, placement))
      add_mount(words, {placement.folder / name, "/etc/" + name});
    // The image may have no list of time zones.
    if (const Path zone = zone_file(spec); !zone.empty())
      add_mount(words, {follow_links(zone).end, zone});
  }
  if (placement.transport == Transport::direct) {
    add_mount(words, {placement.folder, init::kFolder});
    append(words, {"--init=false", "--entrypoint", init::kProgram});
    return;
  }
  // The engine mounts its own init in /sbin, which it can't do in the host's read-only one.
  const char* engines_init =
      spec.server.kind == profiles::Server::Kind::host ? "--init=false" : "--init";
  append(words,
         {"--interactive", engines_init, "--env-file", fmt::format("/dev/fd/{}", kVariablesFd)});
  if (spec.exec && !spec.args.empty()) words.emplace_back("--entrypoint=");
}

Command hardened_run(const Engine& engine, const Spec& spec, const Placement& placement) {
  Command command =
      engine.command({"run", "--rm", "--pull", "never", "--name", placement.container});
  Strings& words = command.words;
  append(words, {"--label", "mcp-box.sandbox=" + spec.id, "--label", owner_label()});
  append(words, {"--read-only", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"});
  if (!placement.has_image_user)
    append(words, {"--user", fmt::format("{}:{}", placement.uid, placement.gid)});
  // The default log driver would keep every result, and a health check runs beside the server.
  append(words, {"--log-driver", "none", "--no-healthcheck"});
  if (placement.engine.podman) add_podman_options(words, spec, placement.engine);
  return command;
}

}  // namespace

std::string owner_label() {
  const std::string owner =
      fmt::format("{} {} {}", machine_id(), ::getuid(), follow_links(state_folder()).end.string());
  return "mcp-box.owner=" + sha256_hex(owner).substr(0, 16);
}

Strings runtime_workarounds(const EngineFacts& engine) {
  Strings words;
  if (!engine.podman || !engine.local) return words;
  if (engine.needs_runc) words.emplace_back("--runtime=runc");
  if (engine.rootless) return words;
  // As root it asks for limits above its own, which not every root may have.
  for (const auto& resource : {std::pair{"nofile", RLIMIT_NOFILE}, {"nproc", RLIMIT_NPROC}}) {
    rlimit limit{};
    if (::getrlimit(resource.second, &limit) != 0) continue;
    append(words, {"--ulimit", fmt::format("{0}={1}:{1}", resource.first,
                                           std::min(limit.rlim_max, kPodmanUlimit))});
  }
  return words;
}

Command probe_command(const Engine& engine, const Spec& spec, const Placement& placement) {
  Command command = hardened_run(engine, spec, placement);
  Strings& words = command.words;
  const InitVolumes volumes(spec, placement);
  add_mount(words, {spec.workspace()->source, kWorkspace});
  add_volume(words, volumes.main_name(), init::kFolder);
  append(words, {"--network", "none", "--workdir", "/", "--entrypoint", volumes.program(),
                 placement.image.id, init::kModified});
  return command;
}

Command run_command(const Engine& engine, const Spec& spec, const Placement& placement) {
  Command command = hardened_run(engine, spec, placement);
  Strings& words = command.words;
  append(words, {"--label", "mcp-box.server=" + spec.server.typed});
  append(words, {"--network", spec.bridge_network ? "bridge" : "none"});
  if (placement.has_gate(spec))
    append(words, {"--sysctl", "net.ipv4.ip_unprivileged_port_start=0"});
  add_limits(words, spec);
  add_scratch_folders(words, spec, placement);
  for (const Mount& mount : placement.mounts) {
    mount.role == Mount::Role::hiding ? add_hiding_mount(words, mount, placement)
                                      : add_mount(words, mount);
  }
  if (!spec.workdir.empty()) append(words, {"--workdir", spec.workdir});
  if (!placement.engine.podman && docker_adds_proxies()) override_proxies(command, spec, placement);
  add_transport(words, spec, placement);
  // By id, so that what runs is what was inspected and recorded.
  words.push_back(placement.image.id);
  if (placement.has_init())
    words.emplace_back(placement.transport == Transport::shared ? init::kShared : init::kDirect);
  append(words, spec.command);
  if (secrets_named_in(spec.args).empty()) append(words, spec.args);
  return command;
}

}  // namespace box::launcher
