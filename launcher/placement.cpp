#include "launcher/placement.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/linux.hpp"
#include "base/paths.hpp"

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
  Words flags;
  if (spec.memory && !engine.limits_memory) flags.emplace_back("--memory none");
  if (spec.cpus && !engine.limits_cpus) flags.emplace_back("--cpus none");
  if (spec.pids && !engine.limits_pids) flags.emplace_back("--pids none");
  if (flags.empty()) return;
  throw Failure(fmt::format(
      "this engine would ignore the limits, as it lacks their cgroup controllers. Give it those (a "
      "rootless engine needs cgroup v2), or run without them: {}",
      join(flags, " ")));
}

// Empty if it can mount files from our state folder.
std::string_view why_no_files(const EngineFacts& engine) {
  if (!engine.local) return "the engine is remote, or in a virtual machine";
  if (engine.selinux) return "SELinux keeps containers from mcp-box's files";
  if (engine.snap) return "snap keeps Docker from mcp-box's files";
  if (engine.remaps_users) return "the engine remaps users";
  return "";
}

std::string_view why_no_init(const Placement& placement) {
  if (placement.folder.empty()) return why_no_files(placement.engine);
  if (!placement.image.architecture.empty() && placement.image.architecture != kArchitecture) {
    return "the image is for another architecture";
  }
  if (is_noexec(placement.folder)) return "the state folder is noexec; MCP_BOX_HOME moves it";
  return "";
}

}  // namespace

Placement Placement::choose(const Spec& spec, const EngineFacts& engine, const Image& image) {
  check_limits(spec, engine);
  Placement placement{.container = spec.container_name(), .image = image, .engine = engine};
  // To rootless Docker the caller is root, and other ids are nobody's. Podman can keep the ids.
  if (!engine.rootless || engine.podman) {
    placement.uid = ::getuid();
    placement.gid = ::getgid();
  }
  if (why_no_files(engine).empty()) placement.folder = state_folder() / "run" / placement.container;
  if (spec.transport == Transport::attach) return placement;
  placement.why_not_direct = why_no_init(placement);
  placement.direct = placement.why_not_direct.empty();
  if (!placement.direct && spec.transport == Transport::direct) {
    throw Failure(fmt::format("--transport direct can't be had: {}. Use --transport auto",
                              placement.why_not_direct));
  }
  return placement;
}

}  // namespace box::launcher
