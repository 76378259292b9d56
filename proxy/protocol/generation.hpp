#pragma once

#include <string>
#include <string_view>

#include "base/json/object.hpp"
#include "proxy/protocol/message.hpp"

namespace box::proxy {

// The protocol has two generations. In the legacy one, up to revision 2025-11-25, a session begins
// with `initialize`. In the modern one, from 2026-07-28, each request describes its client.
enum class Generation { legacy, modern };

inline constexpr std::string_view kModernRevision = "2026-07-28";
inline constexpr std::string_view kLastLegacyRevision = "2025-11-25";

// These four return what a request says of its client, or an empty value if it doesn't say.
Generation generation_of(const Message& request);
std::string revision_of(const Message& request);
json::View capabilities_of(const Message& request);
json::View client_of(const Message& request);

// Returns the name and version that a server gives in the result of a handshake.
json::View server_of(json::View handshake);
// Returns the peer's name and version, or those of mcp-box if it lacks either.
std::string identity_or_ours(json::View peer);

// Returns the `_meta` of a modern request from this client.
std::string modern_meta(json::View capabilities, json::View client);
// Returns the `_meta` that gives our own request the generation of this one, or "" if it is legacy.
std::string meta_for_own_request(const Message& request);
// Returns the error reply to a modern request with an unknown revision or no capabilities, or "".
std::string refusal_of_revision(const Message& request);

// These add the members that every modern result has, and those that forbid caching it.
json::Object& add_modern_fields(json::Object& result, std::string_view type,
                                json::View server = {});
json::Object& add_no_cache_fields(json::Object& result);

}  // namespace box::proxy
