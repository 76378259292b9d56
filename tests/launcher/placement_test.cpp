#include <unistd.h>

#include "base/workspace.hpp"
#include "launcher/docker/diagnosis.hpp"
#include "launcher/docker/run_command.hpp"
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

TEST_CASE("the engine's stream is used where pipes can't be passed") {
  CHECK(Placement::choose({}, {}, {}).direct);
  CHECK(!Placement::choose({}, {}, {.architecture = "s390x"}).direct);
  for (const EngineFacts& engine :
       {EngineFacts{.local = false}, {.selinux = true}, {.snap = true}, {.remaps_users = true}}) {
    const Placement placement = Placement::choose({}, engine, {});
    CHECK(!placement.direct);
    CHECK(!has(run_arguments({}, placement), "--mount"));
    CHECK_CONTAINS(failure_of({.transport = Transport::direct}, engine), placement.why_not_direct);
  }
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
