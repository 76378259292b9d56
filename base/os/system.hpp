#pragma once

#include <span>
#include <string>

#include "base/os/files.hpp"

// These are the calls that differ between systems. Most have one version in linux.cpp and another
// in portable.cpp, which a Linux build can use too, so that it is tested. The rest have no portable
// form, and system.cpp has each system's own.
namespace box {

// CMake sets MCP_BOX_PORTABLE on every system but Linux, and there if it is asked to.
#ifdef MCP_BOX_PORTABLE
inline constexpr bool kIsPortableBuild = true;
#else
inline constexpr bool kIsPortableBuild = false;
#endif

#ifdef __APPLE__
inline constexpr bool kIsMacOs = true;
#else
inline constexpr bool kIsMacOs = false;
#endif

// Returns false where containers never run on the same kernel as mcp-box.
constexpr bool can_pass_descriptors_to_containers() {
  return !kIsPortableBuild;
}

// Does what this system needs at the start of the program.
void prepare_process();

// Returns a path that runs this program. On Linux that holds even after an upgrade has replaced or
// removed its file. Elsewhere it throws a Failure if the file is gone.
Path running_executable();

// Returns a text that tells this machine from others. A Mac's host name changes with its network.
std::string machine_id();

// Returns a text that differs after each restart of the machine.
std::string boot_id();

// Lets a pipe hold more, so that a large message takes fewer turns. Does nothing where it can't.
void widen_pipe(int fd);

// These take a pipe or a socket, and never block. The second is true even if bytes are left to
// read.
bool reader_has_left(int fd);
bool writer_has_left(int fd);

// Returns true if the open file has no name left.
bool is_unlinked(int fd);

// Waits until the file is on the disk itself. Returns false, with errno set, on an error.
bool sync_to_disk(int fd);

// Swaps two files in one step. Returns false if the file system can't.
bool exchange_files(const Path& one, const Path& other);

// Returns true if programs can't be run in the folder, or where it would be made.
bool is_noexec(const Path& folder);

// Returns "" if the file has no label.
std::string selinux_label(const Path& path);

// Returns the folder that the system gives this user for temporary files, even if TMPDIR is unset.
Path user_temp_folder();

// Returns a listening Unix socket. The path may be longer than a socket's address can be.
Fd listen_at(const Path& path);

// Listens on a Unix socket that is found by its name. On Linux it has no file and any user can
// connect, so check peer_is_us(). Elsewhere it has a file in the state folder, which the next
// listener removes once the socket is closed.
Fd listen_by_name(const std::string& name);
// Returns a closed Fd if nothing listens under that name.
Fd connect_by_name(const std::string& name);
// Returns true if the other end belongs to this user or to root.
bool peer_is_us(int connection);

// Returns a new socket that is non-blocking and close-on-exec.
Fd stream_socket(int family);
// Returns a non-blocking, close-on-exec connection, or a closed Fd if none is waiting.
Fd accept_connection(int listener);
bool is_ip_socket(int fd, int protocol);
// Takes as many bytes off a socket as `peeked` holds. Linux's TCP does not copy them again.
void discard_received(int socket, std::span<char> peeked);

// Returns a descriptor that becomes readable when a name comes or goes in a watched folder. It is
// closed if the system has none left, or none that reports a change before the call that made it
// returns.
Fd folder_events();
// Returns false if the folder is there but can't be watched. A link is not followed.
bool watch_folder(int events, const Path& folder);
// Discards the waiting events, and returns true if there were any.
bool take_folder_events(int events);
// Keeps the inode of a file or link from being reused. Returns a closed Fd if nothing is there, or
// if the system can't hold such a thing.
Fd hold_inode(const Path& path);

}  // namespace box
