#include "base/console.hpp"
#include "base/terminal.hpp"
#include "cli/subcommand.hpp"
#include "profiles/server.hpp"

namespace box::cli {
namespace {

int list(const Invocation& invocation) {
  std::vector<Words> rows{{"NAME", "NETWORK", "UTILITIES", "DESCRIPTION"}};
  std::string lines;
  for (const std::string& name : profiles::built_in_names()) {
    const auto server = profiles::Server::named(name);
    const std::string network(policy::name_of(server.network));
    rows.push_back({name, network, join(server.utilities, " "), server.description});
    lines += json::Object()
                 .text("name", name)
                 .text("description", server.description)
                 .text("image", server.image)
                 .text("network", network)
                 .texts("utilities", server.utilities)
                 .str() +
             "\n";
  }
  print(invocation.options.has("json") ? lines : format_table(rows));
  return 0;
}

}  // namespace

Subcommand list_command() {
  return {.name = "list",
          .synopsis = "[--json]",
          .summary = "List the built-in servers",
          .options = {kJsonOption},
          .run = list};
}

}  // namespace box::cli
