#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "proxy/protocol/lists.hpp"
#include "proxy/protocol/message.hpp"

// Reads and edits the tools, prompts and resource templates in a server's reply.
namespace box::proxy {

// Returns each member of the result that some client could take for a list of this kind.
std::vector<json::View> definition_lists(json::View result, const ListKind& kind);

// Returns the item's name, or nothing unless every client would read the same usable name in it.
std::optional<std::string> definition_name(const ListKind& kind, json::View item);

// Returns the line without the items of this kind that `may_show` refuses or that have no name, or
// nothing if it has no such item. All else stays byte for byte.
std::optional<std::string> filter_definitions(
    std::string_view line, const ListKind& kind,
    const std::function<bool(const std::string& name)>& may_show);

// These two take canonical JSON.
size_t nesting_depth(std::string_view canonical);
// Returns true if a string in it has a character that a model reads and a person can't see.
bool has_invisible(std::string_view canonical);

}  // namespace box::proxy
