#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "config/settings.hpp"
#include "profiles/server.hpp"
#include "sandbox/manage/status.hpp"

namespace box::cli {
namespace {

std::optional<Strings> images_if_known(const config::Options& options) {
  try {
    return launcher::backend_for(config::Settings::load().engine_for(options))->images();
  } catch (const Failure& failure) {
    say(failure.what());
    return std::nullopt;
  }
}

int list(const Invocation& invocation) {
  const auto images = images_if_known(invocation.options);
  std::vector<Strings> rows{{"NAME", "STATE", "NETWORK", "UTILITIES", "DESCRIPTION"}};
  std::string lines;
  for (const std::string& name : profiles::built_in_names()) {
    const auto server = profiles::Server::named(name);
    const std::string state = sandbox::image_state(server.image, images);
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
