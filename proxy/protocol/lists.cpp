#include "proxy/protocol/lists.hpp"

#include <algorithm>

#include "proxy/protocol/message.hpp"

namespace box::proxy {

const ListKind* list_kind(std::string_view method) {
  const auto* found = std::ranges::find(kListKinds, method, &ListKind::method);
  return found != kListKinds.end() ? found : nullptr;
}

const ListKind& list_kind(policy::Kind kind) {
  return *std::ranges::find(kListKinds, std::optional(kind), &ListKind::pinned);
}

const ListKind* pinned_list_under(std::string_view key) {
  for (const ListKind& kind : kListKinds) {
    if (kind.pinned && reads_as(key, kind.key)) return &kind;
  }
  return nullptr;
}

}  // namespace box::proxy
