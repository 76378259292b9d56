#pragma once

namespace box::init {

// Prints what this process finds of the box around it, a NAME=VALUE a line, for `mcp-box doctor`.
[[noreturn]] void report();

// Prints the second in which the path was modified, or nothing if there is no such path.
[[noreturn]] void report_modified(const char* path);

}  // namespace box::init
