#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "base/console.hpp"
#include "base/error.hpp"
#include "base/fd.hpp"
#include "base/version.hpp"
#include "cli/subcommand.hpp"
#include "launcher/guardian.hpp"

namespace box::cli {
namespace {

bool asks_for_help(const Words& words) {
  const Words ours(words.begin(), std::find(words.begin(), words.end(), "--"));
  return has(ours, "--help") || has(ours, "-h");
}

int dispatch(const Words& words) {
  if (words.empty()) {
    write_stderr(general_help());
    return kUsageStatus;
  }
  const Words rest(words.begin() + 1, words.end());
  if (words[0] == launcher::kGuardianCommand) return launcher::run_guardian(rest);
  if (words[0] == "--version" || words[0] == "-V") {
    print(fmt::format("mcp-box {}\n", version()));
    return 0;
  }
  const Subcommand& command = find_subcommand(asks_for_help({words[0]}) ? "help" : words[0]);
  if (!asks_for_help(rest)) return command.run(parse_invocation(command, rest));
  print(help_for(command));
  return 0;
}

}  // namespace
}  // namespace box::cli

int main(int argc, char** argv) {
  // A write that fails is handled where it is made.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    box::occupy_standard_descriptors();
    return box::cli::dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    box::say(error.what());
    return box::exit_status_of(error);
  }
}
