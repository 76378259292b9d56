#include "launcher/image/image_builder.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "launcher/docker/diagnosis.hpp"
#include "launcher/image/build_folder.hpp"
#include "launcher/image/dockerfile_build.hpp"
#include "launcher/image/image.hpp"
#include "launcher/image/image_pull.hpp"
#include "launcher/image/nix.hpp"
#include "launcher/image/recipe_build.hpp"
#include "launcher/init/protocol.hpp"
#include "launcher/init_program.hpp"
#include "profiles/host_server.hpp"

namespace box::launcher {
namespace {

std::string name_in_registry(const profiles::Server& server, std::string_view registry) {
  while (registry.ends_with('/')) registry.remove_suffix(1);
  return fmt::format("{}/{}", registry, server.image.substr(profiles::kImagePrefix.size()));
}

void build_host_image(const ImageTask& task) {
  make_private_folder(task.scratch / "root");
  for (const auto& [folder, target] : profiles::host_image_links())
    std::filesystem::create_symlink(target, task.scratch / "root" / folder.substr(1));
  replace_file(task.scratch / "Dockerfile", "FROM scratch\nCOPY root /\n");
  const DockerfileBuild build{
      .context = task.scratch, .tag = task.server.image, .options = {"--quiet"}};
  output_of(
      capture(image_build_command(task.engine, FactFinder::ask(task.engine), build), kWorkLimit));
}

// Gets the image from the first source that has it.
void obtain(const ImageTask& task) {
  const auto& [engine, server, options, scratch] = task;
  if (server.kind == profiles::Server::Kind::host) return build_host_image(task);
  if (!server.recipe) {
    if (pull_image(engine, server.image)) return;
    throw Failure("the image " + server.image +
                  " could not be pulled; check its name, or log in to its registry");
  }
  if (take_from_flake(task)) return;
  const std::string remote = name_in_registry(server, options.registry);
  if (!options.registry.empty() && !options.push && pull_image(engine, remote)) {
    engine.ask({"tag", remote, server.image});
    return;
  }
  build_recipe(task);
}

}  // namespace

void make_image(const Engine& engine, const profiles::Server& server, const BuildOptions& options) {
  const BuildFolder folder(server.image, "the image for " + server.typed);
  if (!options.only_if_missing || !find_image(engine, server.image))
    obtain({engine, server, options, folder.path()});
  if (!options.push) return;
  const std::string remote = name_in_registry(server, options.registry);
  engine.ask({"tag", server.image, remote});
  if (!run_with_progress(engine.command({"push", remote})))
    throw Failure(remote + " could not be pushed; check the registry, and log in to it");
}

Resolution resolve(const Engine& engine, const profiles::Server& package,
                   const BuildOptions& options) {
  const BuildFolder folder(package.image, "the image for " + package.typed);
  return resolve_recipe({engine, package, options, folder.path()});
}

std::string make_probe_image(const Engine& engine) {
  const EngineFacts facts = FactFinder::ask(engine);
  const std::string_view program = init_program(facts.architecture);
  if (program.empty())
    throw Failure("this build of mcp-box has no init to test a box with on " + facts.architecture);
  const FolderRemover context(state_folder() / "builds" / random_hex(8));
  make_private_folder(context.path());
  replace_file(context.path() / "probe", program, 0555);
  replace_file(
      context.path() / "Dockerfile",
      fmt::format("FROM scratch\nCOPY probe /\nENTRYPOINT [\"/probe\", \"{}\"]\n", init::kReport));
  const DockerfileBuild build{
      .context = context.path(),
      .tag = fmt::format("{}doctor:{}", profiles::kImagePrefix, random_hex(6)),
      .options = {"--quiet"}};
  output_of(capture(image_build_command(engine, facts, build), kWorkLimit));
  return build.tag;
}

}  // namespace box::launcher
