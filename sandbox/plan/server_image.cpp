#include "sandbox/plan/server_image.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/version.hpp"
#include "config/settings.hpp"
#include "profiles/build_choices.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"

namespace box::sandbox {
namespace {

using config::kRun;

// Of `options`, this reads --bin, --registry, --ca-cert and --engine.
void build_image(const std::string& typed, const config::Options& options,
                 const BuildRequest& request, const launcher::BackendFactory& backends) {
  const auto settings = config::Settings::load();
  launcher::BuildOptions how{
      .base = request.base.value_or(settings.build_base),
      .network = request.network.value_or(settings.build_network),
      .ca_cert = options.path(kRun.ca_cert).value_or(settings.ca_cert),
      .registry = settings.registry_for(options),
      .flake = request.flake.value_or(settings.flake),
      .flake_is_optional = !request.flake,
      .push = request.push,
      .only_if_missing = request.only_if_missing,
  };
  std::optional<profiles::BuildChoices> choices;
  if (const auto package = profiles::Package::parse(typed)) {
    choices.emplace(*package);
    if (request.base == "") choices->remember_base("");
    for (const std::string& name : choices->recalled_variables())
      say(fmt::format("{0} is as it was when you set up {1}; to forget it, build with {0} empty",
                      name, typed));
  }
  const auto server =
      profiles::Server::named(typed, options.one(kRun.bin).value_or(""), request.base.value_or(""));
  if (choices) how.base = server.base;
  // A release publishes the built-in servers only, and on the official base.
  const bool is_published =
      server.kind == profiles::Server::Kind::built_in && how.base.empty() && !how.push;
  if (is_published && how.registry.empty() && !options.has(kRun.registry))
    how.registry = release_registry();
  if (!server.recipe && (how.push || request.flake))
    throw UsageError("a docker:// image is only pulled; drop --push and --nix");
  if (how.push && how.registry.empty())
    throw UsageError("--push needs --registry, or 'registry' in your settings");
  backends(settings.engine_for(options))->make_image(server, how);
  if (choices && request.base) choices->remember_base(*request.base);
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
  const std::string typed = named_server(given).operands[0];
  build_image(typed, given.options, request, backends);
  // `run` builds with --if-missing, and one entry's variables must not carry over to another's.
  if (!request.only_if_missing) remember_source_of(typed);
}

void build_image_of(const config::Invocation& server, BuildRequest request,
                    const launcher::BackendFactory& backends) {
  // An image that no registry has can only be kept.
  if (server.operands[0].starts_with("docker://localhost/")) request.only_if_missing = true;
  build_image(server.operands[0], server.options, request, backends);
  remember_source_of(server.operands[0]);
}

void remember_source_of(const std::string& typed) {
  if (const auto package = profiles::Package::parse(typed))
    profiles::BuildChoices(*package).remember_variables();
}

}  // namespace box::sandbox
