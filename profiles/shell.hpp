#pragma once

#include <string>

#include "base/text/text.hpp"
#include "policy/pins.hpp"

// This is what mcp-box knows of the built-in `shell` server, beyond its profile.
namespace box::profiles::shell {

inline constexpr const char* kName = "shell";
// Its image sets TMPDIR to this folder, in which files can be executed.
inline constexpr const char* kTempFolder = "/var/tmp";
// The server adds this variable's value to the description of run_command.
inline constexpr const char* kNoteVariable = "MCP_BOX_SHELL_NOTE";

// Returns the sentence that names the packages from --apt, or "" if there are none.
std::string note_for(const Strings& apt_packages);

// mcp-box writes run_command's description itself, so its own rewording is no reason to distrust
// the tool. If `offer` has an earlier release's description, this puts the present one in its
// place, with `note`. The rest of the definition, and any other description, stay as they are.
void upgrade_description(policy::Offer& offer, const std::string& note);
// Does the same, and also replaces a present description that has another note.
void refresh_description(policy::Offer& offer, const std::string& note);

}  // namespace box::profiles::shell
