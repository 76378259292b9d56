#pragma once

#include <span>
#include <string>

#include "base/os/files.hpp"

// The calls on the host's side that only Linux has. A port starts here.
namespace box {

// Lets a pipe hold more, so that a large message takes fewer turns. Does nothing where it can't.
void widen_pipe(int fd);

// Differs after each restart of the machine.
std::string boot_id();

// Whether programs in the folder, or where it would be made, may not be run.
bool is_noexec(const Path& folder);

// A listening Unix socket. The path may be longer than a socket's address can be.
Fd listen_at(const Path& path);

// Unix sockets with a name and no file. Any user can connect, so check peer_is_us().
Fd listen_by_name(const std::string& name);
// Closed if nothing listens.
Fd connect_by_name(const std::string& name);
bool peer_is_us(int connection);

// Non-blocking and close-on-exec.
Fd stream_socket(int family);
bool is_ipv4_socket(int fd, int protocol);
// Takes as many bytes off a TCP socket as `peeked` holds, without copying them again.
void discard_received(int socket, std::span<char> peeked);

// Becomes readable when a name comes or goes in a watched folder. Closed if the system has none
// left.
Fd folder_events();
// False if a folder that is there could not be watched. A link is not followed.
bool watch_folder(int events, const Path& folder);
// Whether there were any.
bool take_folder_events(int events);
// The file or link itself, not opened for any use. Closed if there is none.
Fd hold_inode(const Path& path);

// Empty if it has none.
std::string selinux_label(const Path& path);

// Non-blocking and close-on-exec; closed if none is waiting.
Fd accept_connection(int listener);

// Our own program, even after its file was replaced by an upgrade.
Path running_executable();

}  // namespace box
