#pragma once

#include <string_view>

namespace box::launcher {

// Returns the init's executable for an engine's architecture, as EngineFacts names it. It is empty
// if this build has none.
std::string_view init_program(std::string_view architecture);

}  // namespace box::launcher
