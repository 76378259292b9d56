#include "profiles/shell.hpp"

#include <algorithm>
#include <array>

#include "base/json/edit.hpp"
#include "base/json/string.hpp"
#include "profiles/data.hpp"

namespace box::profiles::shell {
namespace {

constexpr const char* kToolName = "run_command";
constexpr std::string_view kNoteStart = " The user added these Debian packages: ";

// When a release changes the description in tool.json, the old one is added here.
constexpr std::array<std::string_view, 1> kEarlierDescriptions{
    "Run a bash command in a sandbox, and return its stdout, stderr and exit code.\n"
    "\n"
    "Each call is a new shell in /workspace with no stdin. Only /workspace, $HOME and /tmp can be\n"
    "written. rg, fd, git, curl, jq, sqlite3, tar and python3 are installed; sudo is not. Output\n"
    "past 64 KiB loses its middle."};

std::string present_description() {
  return json::View(files_under("servers/shell/").at("tool.json"))["description"].text();
}

void replace_description(policy::Offer& offer, const std::string& note, bool replaces_notes) {
  policy::Definitions& tools = offer.definitions[policy::Kind::tool];
  const auto tool = tools.find(kToolName);
  if (tool == tools.end()) return;
  const json::View stored = json::View(tool->second)["description"];
  const std::string text = stored.text();
  const std::string present = present_description();
  const bool is_present = text == present || text.starts_with(present + std::string(kNoteStart));
  if (std::ranges::count(kEarlierDescriptions, text) > 0 || (replaces_notes && is_present))
    tool->second = json::with_value(tool->second, stored, json::quote(present + note));
}

}  // namespace

std::string note_for(const Strings& apt_packages) {
  return apt_packages.empty() ? "" : std::string(kNoteStart) + join(apt_packages, ", ") + ".";
}

void upgrade_description(policy::Offer& offer, const std::string& note) {
  replace_description(offer, note, false);
}

void refresh_description(policy::Offer& offer, const std::string& note) {
  replace_description(offer, note, true);
}

}  // namespace box::profiles::shell
