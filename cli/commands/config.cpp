#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "clients/files/entry_text.hpp"
#include "clients/files/new_entry.hpp"

namespace box::cli {
namespace {

constexpr Option kConfigClient{"client", "NAME",
                               "print it in this client's shape, such as vscode, codex or zed"};

// With no operand, the entry is for `serve`, which takes fewer options than `run`.
void check_suits_serve(const Invocation& given) {
  if (!given.options.has(config::kFileOption))
    throw UsageError("name a SERVER, or a project file with -f FILE");
  if (given.options.only(serve_command().options).as_typed() != given.options.as_typed() ||
      !given.args.empty())
    throw UsageError("these options are for one server; name it, or put them in the project file");
}

std::string main_user_file(const config::Client& client) {
  const Path file = client.user_files().front();
  return is_within(file, home_folder()) ? "~/" + file.lexically_relative(home_folder()).string()
                                        : file.string();
}

int print_config(const Invocation& given) {
  const auto named = given.options.one(kConfigClient);
  const config::Client& client = config::client_named(named.value_or("claude-code"));
  Invocation run = given;
  run.options.remove(kConfigClient);
  if (run.operands.empty()) check_suits_serve(run);
  const clients::ClientEntry entry = clients::entry_for(run);
  print(clients::new_client_file(client, entry));
  if (client.format != config::Client::Format::codex) {
    const char* key = client.format == config::Client::Format::opencode ? "environment" : "env";
    for (const std::string& name : entry.forwarded)
      say(fmt::format("clients pass few variables on; add {} to this entry's \"{}\"", name, key));
  }
  if (!named) return 0;
  say(fmt::format("merge this into {}{}{}", main_user_file(client),
                  client.project_file.empty() ? "" : " or a project's ", client.project_file));
  if (client.name == "claude-code")
    write_stderr("Or run:\n" + printable(clients::claude_command(entry)) + "\n");
  return 0;
}

}  // namespace

Subcommand config_command() {
  Subcommand command = run_command();
  command.name = "config";
  command.summary = "Print the entry that puts a server into a client's config";
  command.synopsis = "SERVER [options] [-- ARGS...] | -f FILE [NAME] [options]";
  command.min_operands = 0;
  command.options.insert(command.options.begin(), kConfigClient);
  command.started_by_clients = false;
  command.run = print_config;
  std::erase(command.options, kRun.exec);
  std::erase(command.options, kRun.dry_run);
  return command;
}

}  // namespace box::cli
