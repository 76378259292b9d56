#pragma once

#include <span>
#include <string>

#include "base/os/files.hpp"

// These wrap the host's calls that only Linux has. A port to another system starts here.
namespace box {

// Lets a pipe hold more, so that a large message takes fewer turns. Does nothing where it can't.
void widen_pipe(int fd);

// Returns true if the open file has no name left.
bool is_unlinked(int fd);

// Returns a text that differs after each restart of the machine.
std::string boot_id();

// Returns true if programs can't be run in the folder, or where it would be made.
bool is_noexec(const Path& folder);

// Returns a listening Unix socket. The path may be longer than a socket's address can be.
Fd listen_at(const Path& path);

// Listens on a Unix socket that has a name and no file. Any user can connect, so check
// peer_is_us().
Fd listen_by_name(const std::string& name);
// Returns a closed Fd if nothing listens under that name.
Fd connect_by_name(const std::string& name);
// Returns true if the other end belongs to this user or to root.
bool peer_is_us(int connection);

// Returns a new socket that is non-blocking and close-on-exec.
Fd stream_socket(int family);
bool is_ip_socket(int fd, int protocol);
// Takes as many bytes off a TCP socket as `peeked` holds, without copying them again.
void discard_received(int socket, std::span<char> peeked);

// Returns a descriptor that becomes readable when a name comes or goes in a watched folder. It is
// closed if the system has none left.
Fd folder_events();
// Returns false if the folder is there but can't be watched. A link is not followed.
bool watch_folder(int events, const Path& folder);
// Discards the waiting events, and returns true if there were any.
bool take_folder_events(int events);
// Keeps the inode of a file or link from being reused. Returns a closed Fd if nothing is there.
Fd hold_inode(const Path& path);

// Returns "" if the file has no label.
std::string selinux_label(const Path& path);

// Returns a non-blocking, close-on-exec connection, or a closed Fd if none is waiting.
Fd accept_connection(int listener);

// Returns a path that runs this very program, even after an upgrade has replaced its file.
Path running_executable();

}  // namespace box
