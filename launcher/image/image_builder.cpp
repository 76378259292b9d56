#include "launcher/image/image_builder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "launcher/docker/diagnosis.hpp"
#include "launcher/docker/init_link.hpp"
#include "launcher/image/dockerfile_build.hpp"
#include "launcher/image/image.hpp"
#include "launcher/image/image_pull.hpp"
#include "launcher/image/nix.hpp"
#include "launcher/image/recipe_build.hpp"
#include "profiles/host_server.hpp"

namespace box::launcher {
namespace {

Fd wait_for_turn(const Path& folder, const profiles::Server& server) {
  make_private_folder(folder.parent_path());
  Fd lock = open_file(folder.string() + ".lock", O_RDWR | O_CREAT);
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    say(fmt::format("another mcp-box is making the image for {}; waiting for it", server.typed));
    if (::flock(lock.get(), LOCK_EX) != 0) fail_with_errno("lock " + folder.string());
  }
  return lock;
}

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
  // Podman's build can't resolve a short name by itself. If the pull fails, the build reports it.
  if (!options.base.empty() && is_short_name(options.base) && !find_image(engine, options.base))
    pull_image(engine, options.base);
  build_recipe(task);
}

}  // namespace

void make_image(const Engine& engine, const profiles::Server& server, const BuildOptions& options) {
  const Path folder = state_folder() / "builds" / sha256_hex(server.image).substr(0, 16);
  const Fd turn = wait_for_turn(folder, server);
  std::filesystem::remove_all(folder);
  const FolderRemover scratch(folder);
  make_private_folder(folder);

  if (!find_image(engine, server.image) || !options.only_if_missing)
    obtain({engine, server, options, folder});
  if (!options.push) return;
  const std::string remote = name_in_registry(server, options.registry);
  engine.ask({"tag", server.image, remote});
  if (!run_with_progress(engine.command({"push", remote})))
    throw Failure(remote + " could not be pushed; check the registry, and log in to it");
}

std::string make_probe_image(const Engine& engine) {
  const FolderRemover context(state_folder() / "builds" / random_hex(8));
  make_private_folder(context.path());
  replace_file(context.path() / "probe", init_program(), 0555);
  replace_file(
      context.path() / "Dockerfile",
      fmt::format("FROM scratch\nCOPY probe /\nENTRYPOINT [\"/probe\", \"{}\"]\n", init::kReport));
  const DockerfileBuild build{
      .context = context.path(),
      .tag = fmt::format("{}doctor:{}", profiles::kImagePrefix, random_hex(6)),
      .options = {"--quiet"}};
  output_of(capture(image_build_command(engine, FactFinder::ask(engine), build), kWorkLimit));
  return build.tag;
}

}  // namespace box::launcher
