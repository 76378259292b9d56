#include <fmt/format.h>

#include "base/os/console.hpp"
#include "cli/approval_prompt.hpp"
#include "cli/pin_changes.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/manage/pin_search.hpp"

namespace box::cli {
namespace {

constexpr Option kPinsWorkspace{
    .name = "workspace", .value = "DIR", .help = "only its pins for this workspace", .letter = 'w'};
constexpr Option kPinsName{"name", "LABEL", "only its pins under this name"};
constexpr Option kYes{.name = "yes", .help = "accept without asking", .letter = 'y'};
constexpr Option kWatch{"watch", "", "with no SERVER: keep waiting for questions"};

int approve_server(const Invocation& given) {
  const sandbox::PinSearch found(given);
  for (const std::string& problem : found.problems) say("warning: " + problem);
  size_t shown = 0;
  size_t accepted = 0;
  for (const config::PinFile& file : found.files) {
    const policy::Pins seen = file.read();
    if (seen.pending.empty()) continue;
    ++shown;
    print(describe_pin_changes(file.owner(), seen));
    if (!given.options.has(kYes) && !user_agrees("Accept this?")) continue;
    sandbox::approve_pins(file, seen.pending);
    ++accepted;
  }
  say(shown == 0 ? "no change of " + found.server + " waits for approval"
                 : fmt::format("accepted {} of {}", accepted, shown));
  return accepted == shown ? 0 : 1;
}

int approve(const Invocation& given) {
  const Options& options = given.options;
  if (!given.operands.empty()) {
    if (options.has(kWatch)) throw UsageError("--watch is for every sandbox; drop the SERVER");
    return approve_server(given);
  }
  for (const Option& option : {kPinsWorkspace, kPinsName, config::kFileOption}) {
    if (options.has(option))
      throw UsageError(option.flag() + " chooses among one server's pins; name that SERVER");
  }
  return prompt_for_approvals(options.has(kWatch), options.has(kYes));
}

}  // namespace

Subcommand approve_command() {
  return {
      .name = "approve",
      .synopsis = "[--watch] | SERVER [options]",
      .summary = "Answer what waits for you: calls, hosts, and tools that differ from their pins",
      .options = {kWatch, kPinsWorkspace, kPinsName, config::kFileOption, config::kTrustOption,
                  kYes},
      .max_operands = 1,
      .run = approve};
}

}  // namespace box::cli
