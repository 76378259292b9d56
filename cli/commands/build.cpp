#include <iostream>
#include <iterator>

#include "base/error.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/plan/server_choice.hpp"
#include "sandbox/plan/server_image.hpp"

namespace box::cli {
namespace {

constexpr Option kBuildNetwork{"network", "NAME",
                               "the engine's network for the build, such as host"};
constexpr Option kPush{"push", "", "build it here, and push it to the registry"};
constexpr Option kNix{"nix", "FLAKE", "take it from FLAKE#SERVER"};
constexpr Option kIfMissing{"if-missing", "", "keep an image that is there"};
constexpr Option kBuildFile = config::file_option("make the images of this project file's servers");

int build(const Invocation& given) {
  const sandbox::BuildRequest request{.base = given.options.one(kRun.base),
                                      .network = given.options.one(kBuildNetwork),
                                      .flake = given.options.one(kNix),
                                      .push = given.options.has(kPush),
                                      .only_if_missing = given.options.has(kIfMissing)};
  if (!given.options.has(kBuildFile) && given.operands.size() != 1)
    throw UsageError("name one SERVER, or a project file with -f FILE");
  // This command's --network is the build's, not the server's.
  Invocation servers = given;
  servers.options.remove(kBuildNetwork);
  servers.options.remove(kRun.base);
  sandbox::build_named_images(servers, request, launcher::backend_for);
  return 0;
}

}  // namespace

int build_missing_image(const Strings& words) {
  Subcommand command = build_command();
  command.min_operands = 1;
  Invocation server = parse_invocation(command, words);
  server.options.add(sandbox::kLockedDependencies, {std::istreambuf_iterator(std::cin), {}});
  sandbox::build_missing_image(server, launcher::backend_for);
  return 0;
}

Subcommand build_command() {
  return {.name = "build",
          .synopsis = "SERVER [options] | -f FILE [NAME...] [options]",
          .summary = "Make or refresh a server's image",
          .options = {kRun.bin, kRun.node, kRun.python, kRun.with, kRun.apt, kRun.base,
                      kBuildNetwork, kRun.ca_cert, kRun.registry, kPush, kNix, kIfMissing,
                      kRun.engine, kBuildFile, config::kTrustOption},
          .max_operands = kAnyNumber,
          .run = build};
}

}  // namespace box::cli
