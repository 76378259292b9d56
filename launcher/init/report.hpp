#pragma once

namespace box::init {

// Prints what this process finds of the box around it, a NAME=VALUE a line, for `mcp-box doctor`.
[[noreturn]] void report();

}  // namespace box::init
