#include "cli/subcommand.hpp"

#include <nlohmann/json.hpp>
#include "base/os/console.hpp"
#include "base/text/terminal.hpp"

namespace box::cli {

const std::vector<Subcommand>& subcommands() {
  static const std::vector<Subcommand> all{
      wrap_command(),  config_command(), run_command(),     serve_command(),  lock_command(),
      logs_command(),  diff_command(),   undo_command(),    ps_command(),     inspect_command(),
      stop_command(),  policy_command(), approve_command(), allow_command(),  list_command(),
      build_command(), update_command(), prune_command(),   doctor_command(), help_command()};
  return all;
}

const Subcommand& find_subcommand(std::string_view name) {
  return config::find_named(subcommands(), name, "unknown command");
}

void print_rows(const std::vector<Strings>& rows, const Options& options) {
  if (!options.has(kJsonOption)) {
    print(format_table(rows));
    return;
  }
  for (size_t at = 1; at < rows.size(); ++at) {
    json::OrderedTree line;
    for (size_t column = 0; column < rows[0].size(); ++column)
      line[lower(rows[0][column])] = rows[at][column];
    print_json(line);
  }
}

void print_json(const json::OrderedTree& line) {
  print(json::serialize(line) + "\n");
}

}  // namespace box::cli
