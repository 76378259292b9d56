#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "config/settings.hpp"
#include "launcher/docker/inventory.hpp"
#include "profiles/server.hpp"

namespace box::cli {
namespace {

std::optional<Strings> images_if_known(const config::Options& options) {
  try {
    return launcher::our_images(
        launcher::Engine::find(config::Settings::load().engine_for(options)));
  } catch (const Failure& failure) {
    say(failure.what());
    return std::nullopt;
  }
}

std::string state_of(const std::string& image, const std::optional<Strings>& images) {
  if (!images) return "unknown";
  if (has(*images, image)) return "built";
  const std::string any_tag = image.substr(0, image.find(':') + 1);
  return contains(join(*images, " "), any_tag) ? "outdated" : "not built";
}

int list(const Invocation& invocation) {
  const auto images = images_if_known(invocation.options);
  std::vector<Strings> rows{{"NAME", "STATE", "NETWORK", "UTILITIES", "DESCRIPTION"}};
  std::string lines;
  for (const std::string& name : profiles::built_in_names()) {
    const auto server = profiles::Server::named(name);
    const std::string state = state_of(server.image, images);
    const std::string network(policy::name_of(server.network));
    rows.push_back({name, state, network, join(server.utilities, " "), server.description});
    json::Object line;
    line.text("name", name).text("description", server.description).text("state", state);
    line.text("image", server.image).text("network", network).texts("utilities", server.utilities);
    lines += line.texts("reading_tools", server.reading_tools.value_or(Strings())).str() + "\n";
  }
  print(invocation.options.has("json") ? lines : format_table(rows));
  return 0;
}

}  // namespace

Subcommand list_command() {
  return {.name = "list",
          .synopsis = "[options]",
          .summary = "List the built-in servers",
          .options = {kJsonOption, config::run_option("engine")},
          .run = list};
}

}  // namespace box::cli
