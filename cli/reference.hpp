#pragma once

#include <string>

namespace box::cli {

// The hidden command with which the build prints these.
inline constexpr const char* kReferenceCommand = "__reference";

// The man page ("man") or a shell's completions ("bash", "zsh", "fish"), from the table of
// commands.
std::string reference(std::string_view kind);

}  // namespace box::cli
