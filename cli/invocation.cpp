#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/error.hpp"
#include "cli/subcommand.hpp"

namespace box::cli {
namespace {

[[noreturn]] void refuse(const Subcommand& command, std::string_view problem) {
  throw UsageError(
      fmt::format("{}\nusage: mcp-box {} {}", problem, command.name, command.synopsis));
}

void declare(CLI::App& app, const Option& option) {
  std::string names = option.flag();
  if (option.letter != 0) names += fmt::format(",-{}", option.letter);
  if (option.is_switch()) {
    app.add_flag(names);
  } else {
    app.add_option(names)->type_name(std::string(option.value))->expected(1)->take_all();
  }
}

// CLI11 wants its words last first, and after "--flag=" would take the next word for the value.
Strings for_cli11(const Strings& words) {
  Strings prepared;
  for (const std::string& word : words) {
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      append(prepared, {word.substr(0, word.size() - 1), ""});
    } else {
      prepared.push_back(word);
    }
  }
  return {prepared.rbegin(), prepared.rend()};
}

void check_operands(const Subcommand& command, const Strings& operands) {
  const std::string_view hint = command.takes_args ? " (the server's own go after --)" : "";
  for (const std::string& word : operands) {
    if (!word.starts_with('-')) continue;
    const Strings flags = strings_of(command.options, &Option::flag);
    const std::string_view typed = cut(word, '=').first;
    refuse(command, fmt::format("unknown option '{}'{}{}", typed, hint,
                                flags.empty() ? "" : "; " + suggest(typed, flags)));
  }
  if (operands.size() < command.min_operands)
    refuse(command, fmt::format("{} is missing", cut(command.synopsis, ' ').first));
  if (operands.size() > command.max_operands) {
    refuse(command,
           fmt::format("unexpected argument '{}'{}", operands[command.max_operands], hint));
  }
}

}  // namespace

Invocation parse_invocation(const Subcommand& command, Strings words) {
  Invocation invocation;
  if (const auto dashes = std::ranges::find(words, "--"); dashes != words.end()) {
    if (!command.takes_args) refuse(command, "this command takes nothing after --");
    invocation.args.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  for (const Option& option : command.options) declare(app, option);
  try {
    app.parse(for_cli11(words));
  } catch (const CLI::ArgumentMismatch&) {
    refuse(command, words.back() + " needs a value");
  } catch (const CLI::ParseError& error) {
    refuse(command, error.what());
  }
  for (const Option& option : command.options) {
    for (const std::string& value : app.get_option(option.flag())->results())
      invocation.options.add(option, value);
  }
  if (const auto problem = invocation.options.problem()) refuse(command, *problem);
  invocation.operands = app.remaining();
  check_operands(command, invocation.operands);
  return invocation;
}

}  // namespace box::cli
