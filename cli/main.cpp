#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <span>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/fd.hpp"
#include "base/os/system.hpp"
#include "base/version.hpp"
#include "cli/reference.hpp"
#include "cli/subcommand.hpp"
#include "launcher/backend.hpp"
#include "launcher/docker/guardian.hpp"
#include "sandbox/stdio/session.hpp"

namespace box::cli {
namespace {

bool asks_for_help(const Strings& words) {
  const Strings ours(words.begin(), std::find(words.begin(), words.end(), "--"));
  return has(ours, "--help") || has(ours, "-h");
}

// Overwrites the values of --env and --secret, since any user can read a process's command line.
void blank_out_values(std::span<char*> arguments) {
  bool is_value = false;
  for (char* argument : arguments) {
    const std::string_view word = argument;
    if (word == "--") return;
    const size_t start = word.starts_with("--env=") ? word.find('=') + 1 : 0;
    if (is_value || start > 0 || word.starts_with("-e")) {
      const size_t equals = word.find('=', start);
      if (equals != std::string_view::npos)
        std::fill(argument + equals + 1, argument + word.size(), '*');
    }
    is_value = word == "-e" || word == "--env" || word == "--secret";
  }
}

int dispatch(const Strings& words) {
  if (words.empty()) {
    write_stderr(general_help());
    return kUsageStatus;
  }
  const Strings rest(words.begin() + 1, words.end());
  if (words[0] == launcher::kGuardianCommand) return launcher::run_guardian(rest);
  if (words[0] == launcher::kMissingImageCommand) return build_missing_image(rest);
  if (words[0] == kReferenceCommand) {
    print(reference(join(rest, " ")));
    return 0;
  }
  if (words[0] == "--version" || words[0] == "-V") {
    print(fmt::format("mcp-box {}\n", version()));
    return 0;
  }
  const Subcommand& command = find_subcommand(asks_for_help({words[0]}) ? "help" : words[0]);
  if (asks_for_help(rest)) {
    print(help_for(command));
    return 0;
  }
  Invocation invocation;
  try {
    invocation = parse_invocation(command, rest);
  } catch (const UsageError& error) {
    say(error.what());
    if (!command.started_by_clients) return error.status();
    return sandbox::turn_client_away(error.what(), error.status());
  }
  return command.run(invocation);
}

}  // namespace
}  // namespace box::cli

int main(int argc, char** argv) {
  // A write that fails is handled where it is made.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    box::occupy_standard_descriptors();
    box::prepare_process();
    const box::Strings words(argv + 1, argv + argc);
    box::cli::blank_out_values({argv + 1, argv + argc});
    return box::cli::dispatch(words);
  } catch (const std::exception& error) {
    box::say(box::problem_of(error));
    return box::exit_status_of(error);
  }
}
