#include "cli/pin_changes.hpp"

#include <fmt/format.h>

#include "base/json/edit.hpp"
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

}  // namespace box::cli
