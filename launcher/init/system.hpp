#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace box::init {

// The same as mcp-box's, and the engine's, for a failure of their own.
inline constexpr int kFailure = 125;

[[noreturn]] inline void die(const char* attempt, const char* subject = "", int status = kFailure) {
  dprintf(STDERR_FILENO, "mcp-box init: can't %s%s: %s\n", attempt, subject, strerror(errno));
  _exit(status);
}

}  // namespace box::init
