#include <unistd.h>

#include <set>

#include "base/os/system.hpp"
#include "base/workspace.hpp"
#include "launcher/docker/diagnosis.hpp"
#include "launcher/docker/init_volumes.hpp"
#include "launcher/docker/run_command.hpp"
#include "launcher/init_program.hpp"
#include "launcher/mounts/mounts.hpp"
#include "tests/support.hpp"

namespace box::launcher {
namespace {

Strings run_arguments(const Spec& spec, const Placement& placement) {
  return run_command(Engine("engine"), spec, placement).words;
}

std::string failure_of(const Spec& spec, const EngineFacts& engine) {
  try {
    Placement::choose(spec, engine, {});
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "";
}

std::string run_line(const Spec& spec, const EngineFacts& engine) {
  return join(run_arguments(spec, Placement::choose(spec, engine, {})), " ");
}

TEST_CASE(
    "the stream is shared, and nothing of ours is bind-mounted, where pipes can't be passed") {
  const Transport best =
      can_pass_descriptors_to_containers() ? Transport::direct : Transport::shared;
  CHECK(Placement::choose({}, {}, {}).transport == best);
  CHECK(Placement::choose({}, {}, {.architecture = "s390x"}).transport == best);
  const Spec gated{.variables = {{"KEY", "hunter2", true}},
                   .needs_gate = true,
                   .certificates = std::make_shared<std::string>("pem"),
                   .needs_certificates = true};
  for (const EngineFacts& engine :
       {EngineFacts{.local = false}, {.selinux = true}, {.snap = true}, {.remaps_users = true}}) {
    const Placement placement = Placement::choose(gated, engine, {});
    CHECK(placement.transport == Transport::shared);
    CHECK(!has(run_arguments(gated, placement), "--mount"));
    CHECK(!has(run_arguments(gated, placement), "--env-file"));
    CHECK_CONTAINS(failure_of({.transport = Transport::direct}, engine), placement.reason);
    CHECK(Placement::choose({.transport = Transport::attach}, engine, {}).transport ==
          Transport::attach);
  }
  CHECK_CONTAINS(Placement::choose({}, {.snap = true}, {}).folder, "/snap/docker/common/");
}

TEST_CASE("a hidden folder's tmpfs has a mode that Docker passes on, and that lets nobody in") {
  const Spec spec{.mounts = {{.source = "/", .target = "/keys", .role = Mount::Role::hiding}}};
  CHECK_CONTAINS(run_line(spec, {.local = false}), "tmpfs-mode=200 ");
}

TEST_CASE("the init is the one for the engine's kernel, and its lack is never quiet") {
  for (const auto& [info, machine] :
       {std::pair{R"({"KernelVersion":"1","Architecture":"aarch64"})", 183},
        {R"({"host":{"arch":"arm64"}})", 183},
        {R"({"KernelVersion":"1","Architecture":"x86_64"})", 62}}) {
    // The two bytes at this offset of an ELF header name the machine.
    const std::string_view program = init_program(facts_from_info(info).architecture);
    REQUIRE(program.size() > 20);
    CHECK(static_cast<uint8_t>(program[18]) == machine);
  }
  const EngineFacts other{.local = false, .architecture = "s390x"};
  CHECK(Placement::choose({}, other, {}).transport == Transport::attach);
  CHECK_CONTAINS(failure_of({.needs_gate = true}, other), "no init for s390x");
  CHECK_CONTAINS(failure_of({.transport = Transport::shared}, other), "no init for s390x");
}

TEST_CASE("a volume's name changes with all that it holds, and not with the container") {
  const auto name = [](const Spec& spec, const Image& image = {}, const char* engine = "") {
    return InitVolumes(spec, Placement::choose(spec, {.local = false, .id = engine}, image))
        .main_name();
  };
  CHECK(name({.id = "a"}) == name({.id = "b", .variables = {{"KEY", "value"}}}));
  const std::set names{name({}),
                       name({}, {.id = "other"}),
                       name({}, {}, "other"),
                       name({.writable = {"/app"}}),
                       name({.uses_image_user = true}),
                       name({.mounts = {{"/", "/etc/app"}}}),
                       name({.home = kDataHome}),
                       name({.bridge_network = true})};
  CHECK(names.size() == 8);
  CHECK(name({}) == name({.certificates = std::make_shared<std::string>("pem")}));
  CHECK(!contains(run_line({.mounts = {{"/", "/etc"}}}, {.local = false}), "-etc:/etc"));
}

TEST_CASE("an engine that is not local must prove that it shares a guarded workspace") {
  const auto is_checked = [](const Path& workspace, std::vector<GuardedPath> guarded, bool local) {
    const Spec spec{.mounts = {{workspace, kWorkspace, false, Mount::Role::workspace}},
                    .guarded = std::move(guarded)};
    return Placement::choose(spec, {.local = local}, {}).checks_sharing;
  };
  CHECK(is_checked("/a", {{"/a/.git"}}, false));
  CHECK(!is_checked("/a", {{"/a/.git"}}, true));
  CHECK(!is_checked("/a", {}, false));
  const Path scratch = "/data/mcp-box/workspaces/a";
  CHECK(!is_checked(scratch, {{scratch / ".git"}}, false));
  CHECK(is_checked(scratch, {{.path = scratch / ".env", .hidden = true, .named = true}}, false));
}

TEST_CASE("Docker in a virtual machine is not local") {
  CHECK(!facts_from_info(R"({"KernelVersion":"0.0-linuxkit","Name":"docker-desktop"})").local);
}

TEST_CASE("the caller is root to rootless Docker, and keeps their ids under Podman") {
  const auto docker =
      facts_from_info(R"({"KernelVersion":"1","SecurityOptions":["name=rootless"]})");
  REQUIRE(docker.rootless);
  CHECK_CONTAINS(join(run_arguments({}, Placement::choose({}, docker, {})), " "), "--user 0:0");
  const auto podman = facts_from_info(R"({"host":{"security":{"rootless":true}}})");
  const Placement placement = Placement::choose({}, podman, {});
  CHECK(placement.uid == ::getuid());
  CHECK(has(run_arguments({}, placement), "--userns=keep-id"));
}

TEST_CASE("SELinux and snap are named with their fixes, and nothing is relabelled") {
  const TempFolder folder;
  const Spec spec{.mounts = {{folder.path(), kWorkspace, false}}};
  CHECK_CONTAINS(failure_of(spec, {.selinux = true}),
                 "chcon -R -t container_file_t " + folder.path().string());
  const auto snap =
      facts_from_info(R"({"KernelVersion":"1","DockerRootDir":"/var/snap/docker/common"})");
  CHECK_CONTAINS(explain_exit(spec, snap, 255, "exec /sbin/docker-init: operation not permitted"),
                 "no-new-privileges");
}

TEST_CASE("the workspace's host path never covers what an image needs") {
  const auto aliases = [](const char* path, const Image& image = {}) {
    Spec spec{.mounts = {{path, kWorkspace, false, Mount::Role::workspace}}};
    add_workspace_aliases(spec, path);
    return Placement::choose(spec, {}, image).mounts.size() - 1;
  };
  for (const char* path : {"/home/me/code", "/opt/code", "/tmp/code", "/var/www", "/app"})
    CHECK(aliases(path) == 1);
  for (const char* path :
       {"/usr/src", "/etc", "/opt", "/tmp", "/workspace", "/workspace/a", "/dev/shm/a"})
    CHECK(aliases(path) == 0);
  CHECK(aliases("/app", {.working_folder = "/app"}) == 0);
  CHECK(aliases("/srv", {.entrypoint = {"node", "/srv/x/index.js"}}) == 0);
}

TEST_CASE("a limit that would be ignored stops the launch") {
  const auto engine = facts_from_info(
      R"({"host":{"cgroupVersion":"v2","cgroupControllers":["pids"],"security":{"rootless":true}}})");
  CHECK_CONTAINS(failure_of({.memory = 1, .cpus = 1, .pids = 1}, engine),
                 ": --memory none --cpus none");
  CHECK(failure_of({.pids = 1}, engine).empty());
}

}  // namespace
}  // namespace box::launcher
