#pragma once

#include <string>

#include "proxy/protocol/message.hpp"

namespace box::proxy {

// Returns the client's capabilities without those that a router can't serve, such as tasks.
std::string routable_capabilities(json::View clients);
// Returns the `_meta` for a router's request on behalf of this one, or "" if this one is legacy.
std::string routable_meta(const Message& request);
// Returns the request's edited `line` without what would start a task, whose id has no route.
std::string without_tasks(const Message& request, std::string line);
// Returns a server's request without `includeContext`. The client sees one server, so "this
// server's" context would be every server's.
std::string without_context(json::View request);
// Does the same to each request in an `input_required` reply.
std::string without_context_in_questions(const Message& reply);

}  // namespace box::proxy
