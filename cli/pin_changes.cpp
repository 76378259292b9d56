#include "cli/pin_changes.hpp"

#include <iostream>

#include <fmt/format.h>

#include "base/json/edit.hpp"
#include "base/os/console.hpp"
#include "base/text/diff.hpp"
#include "base/text/terminal.hpp"

namespace box::cli {
namespace {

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

}  // namespace

std::string describe_pin_changes(const config::Owner& owner, const policy::Pins& pins) {
  return printable(fmt::format("{}, as {}, in {}:", owner.server, owner.name,
                               owner.workspace.empty() ? "no workspace" : owner.workspace)) +
         "\n" + differences(pins);
}

std::string describe_offer_changes(const policy::Offer& before, const policy::Offer& after) {
  const policy::Definitions& old_tools = before.definitions[policy::Kind::tool];
  const policy::Definitions& new_tools = after.definitions[policy::Kind::tool];
  policy::Pins pins{before, after};
  std::erase_if(pins.pending.definitions[policy::Kind::tool], [&](const auto& tool) {
    return old_tools.contains(tool.first) && old_tools.at(tool.first) == tool.second;
  });
  if (before.instructions == after.instructions) pins.pending.instructions.reset();
  std::string text = differences(pins);
  for (const auto& [name, definition] : old_tools) {
    if (!new_tools.contains(name)) text += fmt::format("\ntool {} (removed)\n", printable(name));
  }
  return text;
}

bool user_agrees(std::string_view question) {
  print(fmt::format("\n{} [y/N] ", printable(question)));
  std::string answer;
  return std::getline(std::cin, answer) && has({"y", "yes"}, lower(trim(answer)));
}

}  // namespace box::cli
