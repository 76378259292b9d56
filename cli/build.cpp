#include "base/console.hpp"
#include "base/error.hpp"
#include "base/paths.hpp"
#include "cli/subcommand.hpp"
#include "config/settings.hpp"
#include "launcher/image_builder.hpp"

namespace box::cli {
namespace {

launcher::BuildOptions build_options(const config::Options& options,
                                     const config::Settings& settings) {
  const auto ca_cert = options.one("ca-cert");
  return {
      .recipe = {.base = options.one("base").value_or(settings.build_base),
                 .network = options.one("network").value_or(settings.build_network),
                 .ca_cert = ca_cert ? user_path(*ca_cert, "--ca-cert") : settings.ca_cert},
      .registry = settings.registry_for(options),
      .flake = options.one("nix").value_or(settings.flake),
      .flake_is_optional = !options.has("nix"),
      .push = options.has("push"),
      .only_if_missing = options.has("if-missing"),
  };
}

int build(const Invocation& invocation) {
  const config::Options& options = invocation.options;
  const auto server =
      profiles::Server::named(invocation.operands[0], options.one("bin").value_or(""));
  const auto settings = config::Settings::load();
  const launcher::BuildOptions how = build_options(options, settings);
  if (!server.recipe && (how.push || options.has("nix"))) {
    throw UsageError("a docker:// image is only pulled; drop --push and --nix");
  }
  if (how.push && how.registry.empty())
    throw UsageError("--push needs --registry, or 'registry' in your settings");
  launcher::make_image(launcher::Engine::find(settings.engine_for(options)), server, how);
  say(server.typed + " is ready as " + server.image);
  return 0;
}

}  // namespace

Subcommand build_command() {
  using config::run_option;
  return {.name = "build",
          .synopsis = "SERVER [options]",
          .summary = "Make or refresh a server's image",
          .options = {{"base", "IMAGE", "build on this Debian image (default debian:trixie-slim)"},
                      {"network", "NAME", "the engine's network for the build, such as host"},
                      run_option("ca-cert"),
                      run_option("bin"),
                      run_option("registry"),
                      {"push", "", "build it here, and push it to the registry"},
                      {"nix", "FLAKE", "take it from FLAKE#SERVER"},
                      {"if-missing", "", "keep an image that is there"},
                      run_option("engine")},
          .min_operands = 1,
          .max_operands = 1,
          .run = build};
}

}  // namespace box::cli
