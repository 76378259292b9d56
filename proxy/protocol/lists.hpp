#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "policy/pins.hpp"

namespace box::proxy {

// One of the lists that a server can be asked for.
struct ListKind {
  std::string_view method;
  std::string_view key;         // The member of a result that holds the items.
  std::string_view capability;  // What a server with this list declares.
  std::string_view field;       // The member of an item that names it.
  // Resources come and go with a server's data, so they are not pinned.
  std::optional<policy::Kind> pinned;
};

inline constexpr std::array kListKinds{
    ListKind{"tools/list", "tools", "tools", "name", policy::Kind::tool},
    ListKind{"prompts/list", "prompts", "prompts", "name", policy::Kind::prompt},
    ListKind{"resources/list", "resources", "resources", "uri", std::nullopt},
    ListKind{"resources/templates/list", "resourceTemplates", "resources", "uriTemplate",
             policy::Kind::resource_template},
};

// Returns null if the method asks for no list.
const ListKind* list_kind(std::string_view method);
const ListKind& list_kind(policy::Kind kind);

// Returns the pinned list that some client could take this member of a result for, or null.
const ListKind* pinned_list_under(std::string_view key);

}  // namespace box::proxy
