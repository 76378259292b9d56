#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "base/text/units.hpp"
#include "cli/subcommand.hpp"
#include "config/settings.hpp"
#include "profiles/server.hpp"
#include "sandbox/manage/inventory.hpp"
#include "sandbox/manage/status.hpp"

namespace box::cli {
namespace {

constexpr Option kListAll{.name = "all",
                          .help = "also every image that mcp-box built, and the disk that it uses",
                          .letter = 'a'};

std::optional<Strings> images_if_known(const Options& options) {
  try {
    return launcher::backend_for(config::Settings::load().engine_for(options))->images();
  } catch (const Failure& failure) {
    say(failure.what());
    return std::nullopt;
  }
}

void list_images(const Options& options) {
  const auto backend = launcher::backend_for(config::Settings::load().engine_for(options));
  std::vector<Strings> rows{{}, {"IMAGE", "SERVER", "VERSION", "SIZE", "LAST USE"}};
  for (const auto& [name, server, version, size, last_use] : sandbox::built_images(*backend)) {
    rows.push_back(
        {name, server, version, format_size(size), last_use ? format_local_time(*last_use) : "-"});
    json::OrderedTree line{{"kind", "image"},    {"image", name}, {"server", server},
                           {"version", version}, {"bytes", size}, {"last_use", nullptr}};
    if (last_use) line["last_use"] = format_timestamp(*last_use);
    if (options.has(kJsonOption)) print_json(line);
  }
  if (!options.has(kJsonOption)) print(format_table(rows));
}

void list_disk_use(const Options& options) {
  std::vector<Strings> rows{{}, {"DISK", "SIZE", "FOLDER"}};
  for (const auto& [name, folder, bytes] : sandbox::disk_use()) {
    rows.push_back({name, format_size(bytes), folder});
    if (options.has(kJsonOption))
      print_json({{"kind", "disk"}, {"name", name}, {"folder", folder.string()}, {"bytes", bytes}});
  }
  if (!options.has(kJsonOption)) print(format_table(rows));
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
    print_json({{"kind", "server"},
                {"name", name},
                {"description", server.description},
                {"state", state},
                {"image", server.image},
                {"network", network},
                {"utilities", server.utilities},
                {"reading_tools", server.reading_tools.value_or(Strings())}});
  }
  if (!given.options.has(kJsonOption)) print(format_table(rows));
  if (!given.options.has(kListAll)) return 0;
  if (images) list_images(given.options);
  list_disk_use(given.options);
  return 0;
}

}  // namespace

Subcommand list_command() {
  return {.name = "list",
          .synopsis = "[options]",
          .summary = "List the built-in servers, or all images and the disk in use",
          .options = {kListAll, kJsonOption, kRun.engine},
          .run = list};
}

}  // namespace box::cli
