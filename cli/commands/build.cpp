#include "cli/commands/build.hpp"

#include <fmt/format.h>

#include <optional>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/version.hpp"
#include "config/settings.hpp"
#include "launcher/image/image_builder.hpp"
#include "profiles/build_choices.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"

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

void build_image(const std::string& typed, const config::Options& options) {
  const auto settings = config::Settings::load();
  launcher::BuildOptions how = build_options(options, settings);
  const auto base = options.one("base");
  std::optional<profiles::BuildChoices> choices;
  if (const auto package = profiles::Package::parse(typed)) {
    choices.emplace(*package);
    if (base == "") choices->remember_base("");
    for (const std::string& name : choices->recalled_variables())
      say(fmt::format("{0} is as it was when you set up {1}; to forget it, build with {0} empty",
                      name, typed));
  }
  const auto server =
      profiles::Server::named(typed, options.one("bin").value_or(""), base.value_or(""));
  if (choices) how.recipe.base = server.base;
  // A release publishes the built-in servers only, and on the official base.
  const bool is_published =
      server.kind == profiles::Server::Kind::built_in && how.recipe.base.empty() && !how.push;
  if (is_published && how.registry.empty() && !options.has("registry"))
    how.registry = release_registry();
  if (!server.recipe && (how.push || options.has("nix"))) {
    throw UsageError("a docker:// image is only pulled; drop --push and --nix");
  }
  if (how.push && how.registry.empty())
    throw UsageError("--push needs --registry, or 'registry' in your settings");
  launcher::make_image(launcher::Engine::find(settings.engine_for(options)), server, how);
  if (choices && base) choices->remember_base(*base);
  say(server.typed + " is ready as " + server.image);
}

int build(const Invocation& given) {
  if (given.options.has("file")) {
    // Its --network is the build's, not the server's.
    Invocation chosen = given;
    chosen.options.remove("network");
    const std::vector<Invocation> servers = sandbox::project_servers(chosen, given.operands);
    const auto lock = sandbox::lock_for(servers[0]);
    for (const Invocation& server : servers)
      build_image_of(sandbox::at_locked_version(server, lock), given.options,
                     given.options.has("if-missing"));
    return 0;
  }
  if (given.operands.size() != 1)
    throw UsageError("name one SERVER, or a project file with -f FILE");
  const std::string typed = sandbox::named_server(given).operands[0];
  build_image(typed, given.options);
  // `run` builds with --if-missing, and one entry's variables must not carry over to another's.
  if (!given.options.has("if-missing")) remember_source_of(typed);
  return 0;
}

}  // namespace

void build_image_of(const Invocation& server, config::Options given, bool only_if_missing) {
  for (const char* name : {"bin", "registry", "ca-cert", "engine"}) {
    if (const auto value = server.options.one(name)) given.add(config::run_option(name), *value);
  }
  // An image that no registry has can only be kept.
  if (only_if_missing || server.operands[0].starts_with("docker://localhost/"))
    given.add({"if-missing"}, "true");
  build_image(server.operands[0], given);
  remember_source_of(server.operands[0]);
}

void remember_source_of(const std::string& typed) {
  if (const auto package = profiles::Package::parse(typed))
    profiles::BuildChoices(*package).remember_variables();
}

Subcommand build_command() {
  using config::run_option;
  return {.name = "build",
          .synopsis = "SERVER [options] | -f FILE [NAME...] [options]",
          .summary = "Make or refresh a server's image",
          .options = {{"base", "IMAGE", "build on this Debian image (default debian:trixie-slim)"},
                      {"network", "NAME", "the engine's network for the build, such as host"},
                      run_option("ca-cert"),
                      run_option("bin"),
                      run_option("registry"),
                      {"push", "", "build it here, and push it to the registry"},
                      {"nix", "FLAKE", "take it from FLAKE#SERVER"},
                      {"if-missing", "", "keep an image that is there"},
                      run_option("engine"),
                      {.name = "file",
                       .value = "FILE",
                       .help = "make the images of this project file's servers",
                       .letter = 'f'},
                      sandbox::kTrustOption},
          .max_operands = kAnyNumber,
          .run = build};
}

}  // namespace box::cli
