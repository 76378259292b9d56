#include "cli/subcommand.hpp"

#include "base/os/console.hpp"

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
  return config::find_named(subcommands(), name, "unknown command");
}

void print_json(const json::OrderedTree& line) {
  print(json::serialize(line) + "\n");
}

}  // namespace box::cli
