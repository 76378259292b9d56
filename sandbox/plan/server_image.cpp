#include "sandbox/plan/server_image.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/version.hpp"
#include "config/settings.hpp"
#include "profiles/build_choices.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"
#include "sandbox/plan/server_choice.hpp"
#include "sandbox/plan/user_defaults.hpp"

namespace box::sandbox {
namespace {

using config::kRun;

launcher::BuildOptions build_options_for(const profiles::Server& server,
                                         const config::Options& options,
                                         const BuildRequest& request,
                                         const config::Settings& settings) {
  launcher::BuildOptions how{
      .base = server.options.base,
      .network = request.network.value_or(settings.build_network),
      .ca_cert = options.path(kRun.ca_cert).value_or(settings.ca_cert),
      .registry = settings.registry_for(options),
      .flake = request.flake.value_or(settings.flake),
      .flake_is_optional = !request.flake,
      .push = request.push,
      .only_if_missing = request.only_if_missing,
  };
  const bool is_built_in = server.kind == profiles::Server::Kind::built_in;
  if (is_built_in && how.base.empty()) how.base = request.base.value_or(settings.build_base);
  // A release publishes the built-in servers only, as they are, and on the official base.
  const bool is_published =
      is_built_in && how.base.empty() && server.options.apt.empty() && !how.push;
  if (is_published && how.registry.empty() && !options.has(kRun.registry))
    how.registry = release_registry();
  if (!server.recipe && (how.push || request.flake)) {
    throw UsageError(server.kind == profiles::Server::Kind::image
                         ? "a docker:// image is only pulled; drop --push and --nix"
                         : "a host:// server's image is empty; drop --push and --nix");
  }
  if (how.push && how.registry.empty())
    throw UsageError("--push needs --registry, or 'registry' in your settings");
  return how;
}

// Returns the server on the base of `build --base`. A project's other kinds of server stay as they
// are.
config::Invocation on_base(config::Invocation invocation, const std::optional<std::string>& base) {
  if (base && (!invocation.origin || server_of(invocation).recipe))
    invocation.options.add(kRun.base, *base);
  return invocation;
}

void build_image(const config::Invocation& invocation, const BuildRequest& request,
                 const launcher::BackendFactory& backends) {
  const std::string& typed = invocation.operands[0];
  std::optional<profiles::BuildChoices> choices;
  if (const auto package = profiles::Package::parse(typed)) {
    choices.emplace(*package);
    if (request.base == "") choices->remember_base("");
    for (const std::string& name : choices->recalled_variables())
      say(fmt::format("{0} is as it was when you set up {1}; to forget it, build with {0} empty",
                      name, typed));
  }
  // An entry's own base outranks the one that `build -f` gives all of a project's servers.
  const auto base = invocation.options.has(kRun.base) ? std::nullopt : request.base;
  const profiles::Server server = server_of(on_base(invocation, base));
  const auto settings = config::Settings::load();
  const auto backend = backends(settings.engine_for(invocation.options));
  backend->make_image(
      server, build_options_for(server, with_user_defaults(invocation).options, request, settings));
  // From now on, a `run` that names no base gets this image too.
  if (base && choices) {
    choices->remember_base(*base);
  } else if (base && !server.options.base.empty()) {
    const std::string usual = server_of(invocation).image;
    if (!request.only_if_missing || !backend->find_image(usual))
      backend->tag_image(server.image, usual);
  }
  if (const auto record = package_record_of(invocation, server)) record->save();
  say(server.typed + " is ready as " + server.image);
}

}  // namespace

void build_named_images(const config::Invocation& given, const BuildRequest& request,
                        const launcher::BackendFactory& backends) {
  if (given.options.has(config::kFileOption)) {
    const auto servers = project_servers(given, given.operands);
    const auto lock = lock_for(servers[0]);
    for (const config::Invocation& server : servers)
      build_image_of(at_locked_version(server, lock), request, backends);
    return;
  }
  const config::Invocation server = named_server(given);
  build_image(server, request, backends);
  // A script builds with --if-missing, and one entry's variables must not carry over to another's.
  if (!request.only_if_missing) remember_source_of(server.operands[0]);
}

void build_image_of(const config::Invocation& server, BuildRequest request,
                    const launcher::BackendFactory& backends) {
  // An image that no registry has can only be kept.
  if (server.operands[0].starts_with("docker://localhost/")) request.only_if_missing = true;
  build_image(server, request, backends);
  remember_source_of(server.operands[0]);
}

void build_missing_image(const config::Invocation& server,
                         const launcher::BackendFactory& backends) {
  build_image(server, {.only_if_missing = true}, backends);
}

launcher::Resolution resolve_package(const config::Invocation& server,
                                     const launcher::BackendFactory& backends) {
  const profiles::Server package = server_of(server);
  const auto settings = config::Settings::load();
  try {
    return backends(settings.engine_for(server.options))
        ->resolve(package,
                  build_options_for(package, with_user_defaults(server).options, {}, settings));
  } catch (const Failure& failure) {
    // A flake may have a package that no registry has.
    if (settings.flake.empty()) throw;
    say(fmt::format("warning: its dependencies are left to your flake, as {}", failure.what()));
    return {};
  }
}

void remember_source_of(const std::string& typed) {
  if (const auto package = profiles::Package::parse(typed))
    profiles::BuildChoices(*package).remember_variables();
}

}  // namespace box::sandbox
