#pragma once

#include <array>
#include <optional>
#include <string>

#include "proxy/protocol/generation.hpp"
#include "proxy/protocol/lists.hpp"
#include "proxy/router/names.hpp"

// Several servers' offers, as those of one.
namespace box::proxy {

// Those of a client's capabilities that a router can serve: not tasks or extensions.
std::string routable_capabilities(json::View clients);
// The `_meta` for a router's own request on this one's behalf; empty for a legacy one.
std::string meta_like(const Message& request);
// `servers` are the results of their openings; empty for one that may yet offer anything.
std::string merged_capabilities(const Strings& servers);
std::string merged_instructions(const Strings& names, const Strings& servers);

// False for one that would make a client refuse the whole list, or that can only be run as a task.
bool is_fit_to_offer(const ListKind& kind, json::View item);
// Without what can't be carried to a client of this era.
std::string carried_tool(json::View tool, Generation generation);

// The reply with each resource in its result under its public URI; nothing if none changes.
std::optional<std::string> with_public_uris(std::string_view reply, json::View result,
                                            size_t server, const UriOwners& owners);

}  // namespace box::proxy
