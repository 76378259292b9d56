#include "base/error.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"
#include "sandbox/plan/server_image.hpp"

namespace box::cli {
namespace {

constexpr Option kBase{"base", "IMAGE", "build on this Debian image (default debian:trixie-slim)"};
constexpr Option kBuildNetwork{"network", "NAME",
                               "the engine's network for the build, such as host"};
constexpr Option kPush{"push", "", "build it here, and push it to the registry"};
constexpr Option kNix{"nix", "FLAKE", "take it from FLAKE#SERVER"};
constexpr Option kIfMissing{"if-missing", "", "keep an image that is there"};
constexpr Option kBuildFile = config::file_option("make the images of this project file's servers");

int build(const Invocation& given) {
  const sandbox::BuildRequest request{.base = given.options.one(kBase),
                                      .network = given.options.one(kBuildNetwork),
                                      .flake = given.options.one(kNix),
                                      .push = given.options.has(kPush),
                                      .only_if_missing = given.options.has(kIfMissing)};
  if (given.options.has(kBuildFile)) {
    // Its --network is the build's, not the server's.
    Invocation chosen = given;
    chosen.options.remove(kBuildNetwork);
    const std::vector<Invocation> servers = sandbox::project_servers(chosen, given.operands);
    const auto lock = sandbox::lock_for(servers[0]);
    for (const Invocation& server : servers)
      sandbox::build_image_of(sandbox::at_locked_version(server, lock), request,
                              launcher::backend_for);
    return 0;
  }
  if (given.operands.size() != 1)
    throw UsageError("name one SERVER, or a project file with -f FILE");
  const std::string typed = sandbox::named_server(given).operands[0];
  sandbox::build_image(typed, given.options, request, launcher::backend_for);
  // `run` builds with --if-missing, and one entry's variables must not carry over to another's.
  if (!request.only_if_missing) sandbox::remember_source_of(typed);
  return 0;
}

}  // namespace

Subcommand build_command() {
  return {.name = "build",
          .synopsis = "SERVER [options] | -f FILE [NAME...] [options]",
          .summary = "Make or refresh a server's image",
          .options = {kBase, kBuildNetwork, kRun.ca_cert, kRun.bin, kRun.registry, kPush, kNix,
                      kIfMissing, kRun.engine, kBuildFile, config::kTrustOption},
          .max_operands = kAnyNumber,
          .run = build};
}

}  // namespace box::cli
