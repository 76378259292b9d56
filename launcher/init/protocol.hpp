#pragma once

#include <cstdint>

// This is what mcp-box and its init agree on. Both are of one build, so there are no versions.
//
// The init gets its orders first: a Header, then `size` bytes of entries, each a Tag, a text and a
// NUL.
//
// On the direct transport the init connects once to kSocket, and the Header carries the server's
// stdin, stdout and stderr. The init answers with one byte, which carries a socket for the messages
// of proxy/gate/box_messages.hpp and, if there is a gate, one for DNS. Closing the connection ends
// the server. If a signal ends the server while the init lives, the init sends one more byte.
//
// On the shared transport the orders come on the init's stdin. After them, its stdin and stdout
// carry the frames of base/stream/frame.hpp. The end of its stdin ends the server.
namespace box::init {

inline constexpr const char* kFolder = "/.mcp-box";
inline constexpr const char* kProgram = "/.mcp-box/init";
inline constexpr const char* kSocket = "/.mcp-box/socket";
// The box may trust other certificates in each run, so no volume can hold them.
inline constexpr const char* kCertificates = "/run/mcp-box-ca.pem";
// This has a folder for each `copy` entry, named by its position from 0.
inline constexpr const char* kCopies = "/.mcp-box/copies";
// The folder of a `copy` entry has this odd size, by which the init knows it from any other.
inline constexpr uint64_t kCopyBytes = uint64_t{1023} << 20U;
inline constexpr int kStreams = 3;
// With this one argument, and not as PID 1, the init reports on its box instead.
inline constexpr const char* kReport = "--report";
// With this argument and a path, the init prints the second in which that was modified instead.
inline constexpr const char* kModified = "--modified";
// As PID 1, the init's first argument is otherwise its transport. The server's words follow that.
inline constexpr const char* kDirect = "--direct";
inline constexpr const char* kShared = "--shared";

// Says how many bytes of entries follow.
struct Header {
  uint32_t size;
};

enum class Tag : char {
  variable = 'V',      // The text is NAME=VALUE.
  argument = 'A',      // This is a word of the command, after the init's own arguments.
  certificates = 'T',  // This is the text of kCertificates.
  copy = 'C',          // This empty folder is to get the files that the image has there.
  other_user = 'O',    // The server is not the host's user, so it must never make a setuid file.
  gate = 'G',          // The box's look-ups and connections go to the gate.
  port = 'P',          // A rule names this port.
  // The server may not make this path. An empty one only asks the init to refuse setuid files.
  reserved = 'R',
  undumpable = 'U',  // The server's first process may make itself so.
  word = 'W',        // This is a word of the command. The init's own arguments follow these.
};

}  // namespace box::init
