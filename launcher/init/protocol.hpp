#pragma once

#include <cstdint>

// What mcp-box and its init agree on. Both are of one build, so there are no versions.
//
// The init connects once. mcp-box sends a Header, carrying the server's stdin, stdout and stderr,
// then `size` bytes of entries: each a Tag, a text and a NUL. If there are ports, the init answers
// with one byte, carrying a socket for DNS and one for each. Closing the connection ends the
// server. If a signal ends the server while the init lives, the init sends one more byte.
namespace box::init {

inline constexpr const char* kFolder = "/.mcp-box";
inline constexpr const char* kProgram = "/.mcp-box/init";
inline constexpr const char* kSocket = "/.mcp-box/socket";
inline constexpr int kStreams = 3;
// With this one argument, and not as PID 1, it reports on its box instead.
inline constexpr const char* kReport = "--report";

struct Header {
  uint32_t size;
};

enum class Tag : char {
  variable = 'V',  // NAME=VALUE
  port = 'P',      // For the gate.
  // A path that the server may not make. An empty one only asks the init to refuse setuid files.
  reserved = 'R',
  undumpable = 'U',  // The server's first process may make itself so.
  word = 'W',        // Of the command; the init's own arguments follow these.
};

}  // namespace box::init
