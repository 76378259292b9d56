#include "launcher/image/nix.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.hpp"
#include "base/json/tree.hpp"
#include "base/os/console.hpp"
#include "base/os/programs.hpp"
#include "base/text/excerpt.hpp"

namespace box::launcher {
namespace {

void run_into(const Command& command, const Path& file, const std::string& attempt) {
  const Fd output = open_file(file, O_WRONLY | O_CREAT | O_TRUNC);
  if (run_to_end(command, {Child::kNothing, output.get(), STDERR_FILENO}) != 0)
    throw Failure(fmt::format("can't {}; what went wrong is above", attempt));
}

// An image from mcp-box's own flake names its server in a label. Without this check, the package
// uvx://sqlite would get the built-in sqlite, and an entry with --apt would lack its packages.
void check_built_in_label(const ImageTask& task, const std::string& image,
                          const std::string& target) {
  const json::Tree description = json::parse_tree(task.engine.ask({"image", "inspect", image}));
  const std::string built_in = json::text_at(description, "/0/Config/Labels/mcp-box.built-in");
  if (built_in.empty()) return;
  if (built_in != (task.server.remote ? profiles::kRemoteProfile : task.server.identity)) {
    throw Failure(fmt::format("{} is the built-in server {}, not {}; build without --nix", target,
                              built_in, task.server.typed));
  }
  if (!task.server.options.fingerprint().empty()) {
    throw Failure(fmt::format(
        "{} can't take --apt or --base, as it is not made from Debian; build without --nix",
        target));
  }
}

void load_from_flake(const ImageTask& task) {
  const auto& [engine, server, options, scratch] = task;
  const std::string& flake = options.flake;
  const auto nix = find_program("nix");
  if (!nix) throw Failure("can't find nix; install it, or build without --nix");
  const std::string target = contains(flake, "#") ? flake : flake + "#" + server.name;
  say("building " + target);
  run_into({{*nix, "--extra-experimental-features", "nix-command flakes", "build", "--no-link",
             "--json", "--", target}},
           scratch / "built.json", "build " + target);
  const std::string built = read_file(scratch / "built.json").value_or("");
  Path archive = json::text_at(json::parse_tree(built), "/0/outputs/out");
  if (is_program(archive)) {
    const Path streamer = std::exchange(archive, scratch / "image.tar");
    run_into({{streamer}}, archive, "stream the image of " + target);
  }
  const Captured loaded = capture(engine.command({"load", "--input", archive}), Capture::kNoLimit);
  // It ends in "Loaded image: NAME" or "Loaded image ID: ID".
  const std::string_view said = trim(loaded.out);
  if (loaded.status != 0 || !contains(said, "Loaded image")) {
    throw Failure(fmt::format("{} is not an image archive, or a program that streams one: {}",
                              target, last_lines(loaded.err)));
  }
  const std::string image(said.substr(said.rfind(' ') + 1));
  check_built_in_label(task, image, target);
  engine.ask({"tag", image, server.image});
}

}  // namespace

bool take_from_flake(const ImageTask& task) {
  const bool is_optional = task.options.flake_is_optional;
  if (task.options.flake.empty() || (is_optional && !find_program("nix"))) return false;
  try {
    load_from_flake(task);
    return true;
  } catch (const Failure& failure) {
    if (!is_optional) throw;
    say(std::string(failure.what()) + ". Going on without the flake");
    return false;
  }
}

}  // namespace box::launcher
