#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json/tree.hpp"
#include "config/invocation.hpp"
#include "config/run_options.hpp"

namespace box::cli {

using config::Invocation;
using config::kRun;
using config::Option;
using config::Options;

// Describes one command to the parser, help, the man page and completions.
struct Subcommand {
  std::string_view name;
  std::string_view synopsis;
  std::string_view summary;
  config::OptionTable options;
  size_t min_operands = 0;
  size_t max_operands = 0;
  bool takes_args = false;          // The command takes words after "--".
  bool started_by_clients = false;  // A usage error is also sent as a JSON-RPC reply.
  int (*run)(const Invocation&) = nullptr;
};

inline constexpr size_t kAnyNumber = ~size_t{0};
inline constexpr Option kJsonOption{"json", "", "one JSON object a line"};

// Prints one line of the output of --json.
void print_json(const json::OrderedTree& line);
// Prints a table, whose first row is the heading. In lower case, that gives the keys for --json.
void print_rows(const std::vector<Strings>& rows, const Options& options);

// Parses the words that follow the command's name. Throws a UsageError.
Invocation parse_invocation(const Subcommand& command, Strings words);

const std::vector<Subcommand>& subcommands();
// Throws a UsageError that suggests a name, if there is no such command.
const Subcommand& find_subcommand(std::string_view name);
std::string general_help();
std::string help_for(const Subcommand& command);

// Runs launcher::kMissingImageCommand, which help does not list.
int build_missing_image(const Strings& words);

// Each of these is defined in its own file under commands/.
Subcommand run_command();
Subcommand serve_command();
Subcommand lock_command();
Subcommand wrap_command();
Subcommand doctor_command();
Subcommand logs_command();
Subcommand diff_command();
Subcommand undo_command();
Subcommand update_command();
Subcommand list_command();
Subcommand build_command();
Subcommand config_command();
Subcommand ps_command();
Subcommand inspect_command();
Subcommand stop_command();
Subcommand prune_command();
Subcommand policy_command();
Subcommand approve_command();
Subcommand allow_command();
Subcommand help_command();

}  // namespace box::cli
