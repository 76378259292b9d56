#include "sandbox/manage/stop.hpp"

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "cli/subcommand.hpp"

namespace box::cli {
namespace {

constexpr Option kEveryLive{"all", "", "every live sandbox"};

int stop(const Invocation& given) {
  if (given.options.has(kEveryLive) != given.operands.empty())
    throw UsageError("name the sandboxes to stop, or give --all; 'mcp-box ps' lists them");
  sandbox::stop_sandboxes(given.operands, [](const std::string& id) { print(id + "\n"); });
  return 0;
}

}  // namespace

Subcommand stop_command() {
  return {.name = "stop",
          .synopsis = "ID... | --all",
          .summary = "Stop sandboxes, answering their open calls",
          .options = {kEveryLive},
          .max_operands = kAnyNumber,
          .run = stop};
}

}  // namespace box::cli
