#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "base/error.hpp"
#include "base/json/edit.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "config/pin_file.hpp"
#include "config/project.hpp"
#include "profiles/server.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"

namespace box::cli {
namespace {

// What lies between the lines that both start and end with.
std::string difference(const std::string& title, const std::string& before,
                       const std::string& after) {
  const Strings old_lines = split(before, '\n');
  const Strings new_lines = split(after, '\n');
  const auto [old_start, new_start] =
      std::mismatch(old_lines.begin(), old_lines.end(), new_lines.begin(), new_lines.end());
  const auto [old_end, new_end] =
      std::mismatch(old_lines.rbegin(), std::reverse_iterator(old_start), new_lines.rbegin(),
                    std::reverse_iterator(new_start));
  std::string text =
      fmt::format("\n{} ({})\n", printable(title), before.empty() ? "new" : "changed");
  std::for_each(old_start, old_end.base(),
                [&](const std::string& line) { text += "- " + printable(line) + "\n"; });
  std::for_each(new_start, new_end.base(),
                [&](const std::string& line) { text += "+ " + printable(line) + "\n"; });
  return text;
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
  const Invocation invocation = sandbox::named_server(given);
  const std::string project = invocation.origin ? invocation.origin->file : "";
  if (sandbox::lock_for(invocation))
    throw UsageError("this project has a lock, which stands in for its pins; run 'mcp-box lock'");
  const config::Options& options = invocation.options;
  const std::string server = profiles::Server::named(invocation.operands[0]).identity;
  const auto workspace = options.one("workspace");
  size_t shown = 0;
  size_t accepted = 0;
  Strings problems;
  // The lock makes us wait for a sandbox that is just saving a change.
  Fd lock = config::PinFile::lock();
  const std::vector<config::PinFile> files = config::PinFile::all(problems);
  lock.close();
  for (const std::string& problem : problems) say("warning: " + problem);
  for (const config::PinFile& file : files) {
    const config::PinFile::Owner& owner = file.owner();
    if (owner.server != server || (!project.empty() && owner.project != project) ||
        options.one("name").value_or(owner.name) != owner.name ||
        (workspace && follow_links(user_path(*workspace, "--workspace")).end != owner.workspace)) {
      continue;
    }
    const policy::Pins seen = file.read();
    if (seen.pending.empty()) continue;
    ++shown;
    print(printable(fmt::format("{}, as {}, in {}:", server, owner.name,
                                owner.workspace.empty() ? "no workspace" : owner.workspace)) +
          "\n" + differences(seen));
    if (!options.has("yes") && !user_accepts()) continue;
    const Fd held = config::PinFile::lock();
    file.update([&](policy::Pins& pins) { pins.approve(seen.pending); });
    ++accepted;
  }
  say(shown == 0 ? "no change of " + server + " waits for approval"
                 : fmt::format("accepted {} of {}", accepted, shown));
  return accepted == shown ? 0 : 1;
}

}  // namespace

Subcommand approve_command() {
  return {
      .name = "approve",
      .synopsis = "SERVER [options]",
      .summary = "Show how a server's tools and prompts differ from their pins, and accept that",
      .options = {{.name = "workspace",
                   .value = "DIR",
                   .help = "only its pins for this workspace",
                   .letter = 'w'},
                  {"name", "LABEL", "only its pins under this name"},
                  sandbox::kFileOption,
                  sandbox::kTrustOption,
                  {.name = "yes", .help = "accept without asking", .letter = 'y'}},
      .min_operands = 1,
      .max_operands = 1,
      .run = approve};
}

}  // namespace box::cli
