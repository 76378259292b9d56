#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

#include "launcher/init/descriptor.hpp"

namespace box::init {

// Holds a name in an open folder. The name may not exist yet.
struct Entry {
  // Returns the name as the kernel must get it, since a slash at its end asks for a folder.
  std::string as_given() const { return ends_in_slash ? name + "/" : name; }

  Descriptor folder;
  std::string name;
  bool ends_in_slash = false;
  // The name is a link such as /proc/7/fd/1, which only the kernel can follow.
  bool is_magic_link = false;
};

// Reads the paths and the state of a server's thread that waits in a system call. Methods that
// return nothing set errno.
class Caller {
 public:
  enum class LastLink { keep, follow };

  struct TcpSocket {
    int family;
    ino_t inode;
  };

  explicit Caller(pid_t thread);

  bool is_readable() const { return static_cast<bool>(memory_); }
  std::optional<std::string> text_at(uint64_t address) const;
  // Returns false unless all `size` bytes could be copied from its memory.
  bool read(uint64_t address, void* into, size_t size) const;
  // Returns nothing if the descriptor is anything else.
  std::optional<TcpSocket> tcp_socket(int descriptor) const;
  // Returns the descriptor's flags as open() takes them, with O_CLOEXEC.
  int flags_of(int descriptor) const;
  mode_t umask() const;
  // Returns true if a signal waits for it that it has not blocked.
  bool has_signal() const;
  // Returns a path that leads to one of its descriptors, or for AT_FDCWD to its working folder.
  std::string link_to(int descriptor) const;

  // Resolves the path at `address` as the kernel would for this thread, from the folder `start`.
  // The kernel can't do that for us, as /proc/self and /dev/stdout would then be the init's.
  std::optional<Entry> locate(int start, uint64_t address, LastLink last_link) const;

 private:
  std::optional<uint64_t> field_in(const std::string& file, const char* name, int base) const;
  std::optional<std::string> link_text(const Entry& entry) const;

  std::string id_;
  std::string proc_;
  Descriptor memory_;
};

// Returns the open folder's path with no link in it, or nothing if no path leads to that folder.
std::optional<std::string> path_of(const Descriptor& folder);

// Returns true for what lies in /proc/1, which the init may open and the server may not.
bool belongs_to_init(const Descriptor& file);

}  // namespace box::init
