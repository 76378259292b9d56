#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "config/settings.hpp"
#include "profiles/server.hpp"
#include "sandbox/manage/status.hpp"

namespace box::cli {
namespace {

std::optional<Strings> images_if_known(const Options& options) {
  try {
    return launcher::backend_for(config::Settings::load().engine_for(options))->images();
  } catch (const Failure& failure) {
    say(failure.what());
    return std::nullopt;
  }
}

int list(const Invocation& given) {
  const auto images = images_if_known(given.options);
  std::vector<Strings> rows{{"NAME", "STATE", "NETWORK", "UTILITIES", "DESCRIPTION"}};

  for (const std::string& name : profiles::built_in_names()) {
    const auto server = profiles::Server::named(name);
    const std::string state = sandbox::image_state(server.image, images);
    const std::string network(policy::name_of(server.network));
    rows.push_back({name, state, network, join(server.utilities, " "), server.description});
    if (!given.options.has(kJsonOption)) continue;
    print_json({{"name", name},
                {"description", server.description},
                {"state", state},
                {"image", server.image},
                {"network", network},
                {"utilities", server.utilities},
                {"reading_tools", server.reading_tools.value_or(Strings())}});
  }
  if (!given.options.has(kJsonOption)) print(format_table(rows));
  return 0;
}

}  // namespace

Subcommand list_command() {
  return {.name = "list",
          .synopsis = "[options]",
          .summary = "List the built-in servers",
          .options = {kJsonOption, kRun.engine},
          .run = list};
}

}  // namespace box::cli
