#pragma once

#include <string>
#include <string_view>

#include "proxy/protocol/generation.hpp"

namespace box::proxy {

// Returns true for `initialize`, and for `server/discover`, which is its modern counterpart.
bool is_handshake(std::string_view method);
std::string initialize_params(std::string_view revision, json::View capabilities,
                              json::View client);
// Returns the newest of a server's `supported` revisions that mcp-box speaks, or "" if none is.
std::string_view common_revision(json::View supported);
// Returns the revision that a legacy client gets when it asks for this one.
std::string_view agreed_revision(std::string_view asked);
// The result names mcp-box as the server, unless `server` describes another.
std::string handshake_result(Generation generation, std::string_view revision,
                             json::View capabilities, json::View instructions,
                             json::View server = {});
// A bridge marks the result that it makes for a server that only knows `initialize`.
std::string marked_as_legacy(std::string_view handshake);
bool is_marked_as_legacy(json::View handshake);

}  // namespace box::proxy
