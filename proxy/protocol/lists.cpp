#include "proxy/protocol/lists.hpp"

#include <algorithm>

namespace box::proxy {

const ListKind* list_kind(std::string_view method) {
  const auto* found = std::ranges::find(kListKinds, method, &ListKind::method);
  return found != kListKinds.end() ? found : nullptr;
}

const ListKind& list_kind(policy::Kind kind) {
  return *std::ranges::find(kListKinds, std::optional(kind), &ListKind::pinned);
}

}  // namespace box::proxy
