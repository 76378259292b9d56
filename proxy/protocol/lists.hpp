#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "policy/pins.hpp"

namespace box::proxy {

// One of the lists that a server can be asked for.
struct ListKind {
  std::string_view method;
  std::string_view key;         // This member of a result holds the items.
  std::string_view capability;  // A server that has the list declares this.
  std::string_view field;       // This member of an item names it.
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

}  // namespace box::proxy
