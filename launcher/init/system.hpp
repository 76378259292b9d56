#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace box::init {

// mcp-box and the engine also exit with this status for a failure of their own.
inline constexpr int kFailure = 125;

// Says on stderr what could not be done, with errno's text, and ends the process.
[[noreturn]] inline void die(const char* attempt, const char* subject = "", int status = kFailure) {
  dprintf(STDERR_FILENO, "mcp-box init: can't %s%s: %s\n", attempt, subject, strerror(errno));
  _exit(status);
}

}  // namespace box::init
