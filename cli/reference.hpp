#pragma once

#include <string>

namespace box::cli {

// The build runs this hidden command to make the man page and the completions.
inline constexpr const char* kReferenceCommand = "__reference";

// Returns the man page ("man"), a shell's completions ("bash", "zsh" or "fish"), or the project
// file's JSON schema ("schema"). Each is made from the tables of commands and options.
std::string reference(std::string_view kind);

}  // namespace box::cli
