#pragma once

#include <string>

#include "base/os/fd.hpp"

// linux.cpp and portable.cpp share these. `address` is the text of a Unix socket's address.
namespace box {

// Every system has room for an address of this size.
inline constexpr size_t kMaxSocketAddress = 103;

// Throws a Failure, in which `shown` stands for the address.
Fd listen_on_address(const std::string& address, const std::string& shown);

// Returns false, with errno set, if it fails.
bool connect_to_address(const Fd& socket, const std::string& address);

}  // namespace box
