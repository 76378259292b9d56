#include <fmt/format.h>

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"

namespace box::cli {
namespace {

int help(const Invocation& given) {
  print(given.operands.empty() ? general_help() : help_for(find_subcommand(given.operands[0])));
  return 0;
}

}  // namespace

Subcommand help_command() {
  return {.name = "help",
          .synopsis = "[COMMAND]",
          .summary = "Show a command's options",
          .max_operands = 1,
          .run = help};
}

std::string general_help() {
  std::vector<Strings> rows;
  for (const Subcommand& command : subcommands()) {
    rows.push_back({"", std::string(command.name), std::string(command.summary)});
  }
  return "mcp-box runs an MCP server in a locked container, and checks and records its calls.\n\n"
         "usage: mcp-box COMMAND [options]\n       mcp-box --version\n\n" +
         format_table(rows) +
         "\nTo begin, run 'mcp-box doctor', then 'mcp-box wrap' on your client's config.\n";
}

std::string help_for(const Subcommand& command) {
  std::vector<Strings> rows;
  for (const Option& option : command.options) {
    const std::string letter = option.letter != 0 ? fmt::format("-{},", option.letter) : "   ";
    const bool repeats = option.use == Option::Use::repeated;
    rows.push_back({"", fmt::format("{} --{} {}", letter, option.name, option.value),
                    fmt::format("{}{}", option.help, repeats ? " (repeatable)" : "")});
  }
  return fmt::format("{}.\n\nusage: mcp-box {} {}\n{}{}", command.summary, command.name,
                     command.synopsis, rows.empty() ? "" : "\n", format_table(rows));
}

}  // namespace box::cli
