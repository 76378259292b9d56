#include "cli/subcommand.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace box::cli {

const std::vector<Subcommand>& subcommands() {
  static const std::vector<Subcommand> all{
      wrap_command(),  config_command(), run_command(),     serve_command(),
      lock_command(),  logs_command(),   ps_command(),      inspect_command(),
      stop_command(),  policy_command(), approve_command(), list_command(),
      build_command(), prune_command(),  doctor_command(),  help_command()};
  return all;
}

const Subcommand& find_subcommand(std::string_view name) {
  Strings names;
  for (const Subcommand& command : subcommands()) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  throw UsageError(fmt::format("unknown command '{}'; {}", name, suggest(name, names)));
}

}  // namespace box::cli
