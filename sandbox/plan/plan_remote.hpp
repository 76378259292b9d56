#pragma once

#include "sandbox/plan/plan.hpp"

// A remote server is reached through the connector, a built-in server that passes messages on.
namespace box::sandbox {

// Returns the invocation with the options that a remote server implies. Any other is unchanged.
config::Invocation with_remote_options(config::Invocation invocation);

// Lets the box reach the remote server, binds the secrets that go there, and tells the connector
// its URL and headers. It must follow add_policy(). Throws a UsageError.
void add_remote(Plan& plan, const config::Invocation& invocation);

// Returns the port that the connector's ARGS name for a login's callback, or else 0. Throws a
// UsageError if it is not a port.
uint16_t callback_port_in(const Strings& args);

}  // namespace box::sandbox
