#include "base/console.hpp"
#include "base/paths.hpp"
#include "cli/subcommand.hpp"
#include "config/settings.hpp"
#include "launcher/image_builder.hpp"

namespace box::cli {
namespace {

int build(const Invocation& invocation) {
  const config::Options& options = invocation.options;
  const auto server = profiles::Server::named(invocation.operands[0]);
  const auto settings = config::Settings::load();
  const std::string base = options.one("base").value_or(settings.build_base);
  const auto ca_cert = options.one("ca-cert");
  launcher::make_image(launcher::Engine::find(settings.engine_for(options)), server,
                       {.base = base.empty() ? launcher::kDefaultBase : base,
                        .network = options.one("network").value_or(settings.build_network),
                        .ca_cert = ca_cert ? user_path(*ca_cert, "--ca-cert") : settings.ca_cert,
                        .only_if_missing = options.has("if-missing")});
  say(server.typed + " is ready as " + server.image);
  return 0;
}

}  // namespace

Subcommand build_command() {
  return {.name = "build",
          .synopsis = "SERVER [options]",
          .summary = "Build or pull a server's image ahead of its first run",
          .options = {{"base", "IMAGE", "build on this Debian image (default debian:trixie-slim)"},
                      {"network", "NAME", "the engine's network for the build, such as host"},
                      {"ca-cert", "FILE", "also trust these PEM certificates when downloading"},
                      {"if-missing", "", "do nothing if the image is there"},
                      config::run_option("engine")},
          .min_operands = 1,
          .max_operands = 1,
          .run = build};
}

}  // namespace box::cli
