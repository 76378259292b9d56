#pragma once

#include <string>
#include <string_view>

#include "policy/path_context.hpp"

namespace box::policy {

// Reads a server's account of a failure. If a read-only place of the box was the cause, this
// returns one sentence that says how to allow the write, and otherwise "". `when` is a phrase such
// as "during this call".
std::string read_only_hint(std::string_view failure, const PathContext& paths,
                           std::string_view when);

}  // namespace box::policy
