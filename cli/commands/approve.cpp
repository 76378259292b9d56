#include <fmt/format.h>

#include <iostream>

#include "base/json/edit.hpp"
#include "base/os/console.hpp"
#include "base/text/diff.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/manage/pin_search.hpp"

namespace box::cli {
namespace {

constexpr Option kPinsWorkspace{
    .name = "workspace", .value = "DIR", .help = "only its pins for this workspace", .letter = 'w'};
constexpr Option kPinsName{"name", "LABEL", "only its pins under this name"};
constexpr Option kYes{.name = "yes", .help = "accept without asking", .letter = 'y'};

std::string difference(const std::string& title, const std::string& before,
                       const std::string& after) {
  return fmt::format("\n{} ({})\n{}", printable(title), before.empty() ? "new" : "changed",
                     changed_lines(before, after));
}

std::string differences(const policy::Pins& pins) {
  std::string text;
  if (pins.pending.instructions)
    text += difference("instructions", pins.accepted.instructions.value_or(""),
                       *pins.pending.instructions);
  for (const policy::Kind kind : policy::kKinds) {
    const policy::Definitions& accepted = pins.accepted.definitions[kind];
    for (const auto& [name, definition] : pins.pending.definitions[kind]) {
      const json::View before(accepted.contains(name) ? accepted.at(name) : std::string_view());
      text += difference(fmt::format("{} {}", noun_of(kind), name), json::indented(before),
                         json::indented(json::View(definition)));
    }
  }
  if (contains(lower(text), "\\u"))
    text += "\nwarning: each \\u above is a character that you can't see and a model can\n";
  return text;
}

bool user_accepts() {
  print("\nAccept this? [y/N] ");
  std::string answer;
  return std::getline(std::cin, answer) && has({"y", "yes"}, lower(trim(answer)));
}

int approve(const Invocation& given) {
  const sandbox::PinSearch found(given);
  for (const std::string& problem : found.problems) say("warning: " + problem);
  size_t shown = 0;
  size_t accepted = 0;
  for (const config::PinFile& file : found.files) {
    const config::PinFile::Owner& owner = file.owner();
    const policy::Pins seen = file.read();
    if (seen.pending.empty()) continue;
    ++shown;
    print(printable(fmt::format("{}, as {}, in {}:", found.server, owner.name,
                                owner.workspace.empty() ? "no workspace" : owner.workspace)) +
          "\n" + differences(seen));
    if (!given.options.has(kYes) && !user_accepts()) continue;
    sandbox::approve_pins(file, seen.pending);
    ++accepted;
  }
  say(shown == 0 ? "no change of " + found.server + " waits for approval"
                 : fmt::format("accepted {} of {}", accepted, shown));
  return accepted == shown ? 0 : 1;
}

}  // namespace

Subcommand approve_command() {
  return {
      .name = "approve",
      .synopsis = "SERVER [options]",
      .summary = "Show how a server's tools and prompts differ from their pins, and accept that",
      .options = {kPinsWorkspace, kPinsName, config::kFileOption, config::kTrustOption, kYes},
      .min_operands = 1,
      .max_operands = 1,
      .run = approve};
}

}  // namespace box::cli
