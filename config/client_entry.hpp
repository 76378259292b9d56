#pragma once

#include <string>

#include "base/text.hpp"

namespace box::config {

// The `mcpServers` JSON that makes a client start this program with these arguments. It carries the
// variables that decide where our state and the engine are, and those named, since a client passes
// few on.
std::string client_entry(const std::string& name, const Words& arguments, Words variables = {});

}  // namespace box::config
