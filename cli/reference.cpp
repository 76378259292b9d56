#include "cli/reference.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/version.hpp"
#include "cli/subcommand.hpp"
#include "config/client_table.hpp"
#include "config/project_schema.hpp"
#include "profiles/policies.hpp"
#include "profiles/server.hpp"

namespace box::cli {
namespace {

std::string command_names() {
  return join(config::names_in(subcommands()), " ");
}

// These two return words with spaces between them, or nothing if a file's name is the best guess.
std::string operand_choices(const Subcommand& command) {
  if (command.synopsis.starts_with("SERVER")) return join(profiles::built_in_names(), " ");
  if (command.name == "policy") return "list show test suggest";
  return command.name == "help" ? command_names() : "";
}

std::string value_choices(const Option& option) {
  if (option.kind == Option::Kind::policy) return join(profiles::policy_names(), " ");
  if (option.name == "client") return join(config::names_in(config::supported_clients()), " ");
  return std::string(option.choices);
}

std::string roff(std::string_view text) {
  return replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string man_page() {
  std::string page = fmt::format(R"(.TH MCP-BOX 1 "" "mcp-box {}" "User Commands"
.SH NAME
mcp\-box \- run MCP servers in locked containers, and check and record their calls
.SH SYNOPSIS
.B mcp\-box
.I COMMAND
.RI [ options ]
.SH COMMANDS
)",
                                 version());
  for (const Subcommand& command : subcommands()) {
    page += fmt::format(".SS {}\n{}.\n.PP\n\\fBmcp\\-box {}\\fR {}\n", command.name,
                        roff(command.summary), command.name, roff(command.synopsis));
    for (const Option& option : command.options) {
      page += fmt::format(".TP\n\\fB{}\\-\\-{}\\fR \\fI{}\\fR\n\\&{}\n",
                          option.letter != 0 ? fmt::format("\\-{}, ", option.letter) : "",
                          roff(option.name), roff(option.value), roff(option.help));
    }
  }
  return page + R"(.SH EXIT STATUS
1 if a check failed, 2 for wrong usage or a bad file, 125 if mcp\-box or the engine failed, and else the server's own.
.SH FILES
.TP
.I ~/.local/state/mcp\-box
Logs, pins and data. MCP_BOX_HOME or XDG_STATE_HOME moves it.
.TP
.I ~/.config/mcp\-box/config.yaml
Settings. XDG_CONFIG_HOME moves it.
.SH SEE ALSO
The manual is in
.I share/doc/mcp\-box
under the same prefix as this page.
)";
}

std::string bash_completions() {
  std::string cases;
  for (const Subcommand& command : subcommands()) {
    Strings flags{"--help"};
    for (const Option& option : command.options) {
      flags.push_back(option.flag());
      if (option.is_switch()) continue;
      cases += fmt::format(
          "    {0}:--{1}:*{2}) words='{3}' ;;\n", command.name, option.name,
          option.letter != 0 ? fmt::format(" | {}:-{}:*", command.name, option.letter) : "",
          value_choices(option));
    }
    cases += fmt::format("    {0}:*:-*) words='{1}' ;;\n    {0}:*) words='{2}' ;;\n", command.name,
                         join(flags, " "), operand_choices(command));
  }
  return fmt::format(R"(# shellcheck shell=bash
_mcp_box() {{
  local words= command=${{COMP_WORDS[1]}}
  [ "$COMP_CWORD" -gt 1 ] || command=
  case $command:$3:$2 in
    :*) words='{}' ;;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _mcp_box mcp-box
)",
                     command_names(), cases);
}

std::string zsh_completions() {
  Strings commands;
  std::string cases;
  for (const Subcommand& command : subcommands()) {
    commands.push_back(fmt::format("{}:{}", command.name, command.summary));
    const auto action = [](const std::string& choices) {
      return choices.empty() ? "_files" : "(" + choices + ")";
    };
    Strings specs{"*:argument:" + action(operand_choices(command))};
    for (const Option& option : command.options) {
      const std::string repeats = option.use == Option::Use::repeated ? "*" : "";
      const std::string rest =
          fmt::format("[{}]{}", replace_all(replace_all(option.help, "]", "\\]"), ":", "\\:"),
                      option.is_switch() ? "" : ":value:" + action(value_choices(option)));
      specs.push_back(fmt::format("{}--{}{}", repeats, option.name, rest));
      if (option.letter != 0) specs.push_back(fmt::format("{}-{}{}", repeats, option.letter, rest));
    }
    cases += fmt::format("  {}) _arguments -S {} ;;\n", command.name, shell_line(specs));
  }
  return fmt::format(R"(#compdef mcp-box
if (( CURRENT == 2 )); then
  local -a commands=({})
  _describe command commands
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)",
                     shell_line(commands), cases);
}

std::string fish_completions() {
  std::string text;
  const auto add = [&](const std::string& condition, const Strings& more) {
    text += "complete -c mcp-box -n " + shell_line({condition}) + " " + shell_line(more) + "\n";
  };
  for (const Subcommand& command : subcommands()) {
    add("__fish_use_subcommand",
        {"-f", "-a", std::string(command.name), "-d", std::string(command.summary)});
    const std::string chosen = fmt::format("__fish_seen_subcommand_from {}", command.name);
    if (!operand_choices(command).empty()) add(chosen, {"-f", "-a", operand_choices(command)});
    for (const Option& option : command.options) {
      Strings words{"-l", std::string(option.name), "-d", std::string(option.help)};
      if (option.letter != 0) append(words, {"-s", std::string(1, option.letter)});
      if (!option.is_switch())
        append(words, value_choices(option).empty() ? Strings{"-r", "-F"}
                                                    : Strings{"-x", "-a", value_choices(option)});
      add(chosen, words);
    }
  }
  return text;
}

}  // namespace

std::string reference(std::string_view kind) {
  if (kind == "man") return man_page();
  if (kind == "bash") return bash_completions();
  if (kind == "zsh") return zsh_completions();
  if (kind == "fish") return fish_completions();
  if (kind == "schema") return config::project_schema();
  throw UsageError("name man, bash, zsh, fish or schema");
}

}  // namespace box::cli
