#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace box::init {

// The same as mcp-box's, and the engine's, for a failure of their own.
inline constexpr int kFailure = 125;

[[noreturn]] inline void die(const char* attempt, const char* subject = "", int status = kFailure) {
  dprintf(STDERR_FILENO, "mcp-box init: can't %s%s: %s\n", attempt, subject, strerror(errno));
  _exit(status);
}

// Never freed: what the init allocates, it needs until it ends.
template <typename Element>
Element* allocate(size_t count) {
  void* memory = calloc(count, sizeof(Element));  // NOLINT(*-no-malloc)
  if (memory == nullptr) die("allocate memory");
  return static_cast<Element*>(memory);
}

}  // namespace box::init
