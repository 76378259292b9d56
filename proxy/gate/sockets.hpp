#pragma once

#include <cstdint>

#include "base/os/fd.hpp"
#include "policy/address.hpp"

// These work on TCP sockets, and never block.
namespace box::proxy {

// These two return a closed Fd, with errno set, if they fail at once.
Fd start_connecting(const policy::Address& address, uint16_t port);
Fd start_listening(const policy::Address& address, uint16_t port);

// Returns true if it is certain that nothing on this machine listens at localhost on this port. It
// finds that out without connecting.
bool is_unused_on_loopback(uint16_t port);

// Turns off the wait with which TCP gathers small writes.
void send_without_delay(int socket);

// Makes the socket's close a reset, so that the peer does not take the end for a complete reply.
void reset_on_close(int socket);
void reset_connection(Fd socket);

// Returns true if the peer has closed the connection, or its own half of it.
bool peer_has_closed(int socket);

}  // namespace box::proxy
