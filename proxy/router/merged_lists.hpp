#pragma once

#include <map>
#include <string>
#include <vector>

#include "proxy/protocol/generation.hpp"
#include "proxy/protocol/lists.hpp"
#include "proxy/router/names.hpp"

namespace box::proxy {

// Returns false for an item that would make a client refuse the whole list, and for a tool that can
// only run as a task.
bool is_fit_to_offer(const ListKind& kind, json::View item);

// Keeps each server's last complete list of each kind, and joins them under their public names.
class MergedLists {
 public:
  MergedLists(const Strings& names, UriOwners& uri_owners)
      : names_(names), uri_owners_(uri_owners), lists_(names.size()) {}

  // Returns true if the items differ from the server's earlier ones.
  bool replace(size_t server, const ListKind& kind, Strings items);
  // Forgets the server's lists, and returns the methods of those that had items.
  Strings forget(size_t server);

  // Returns the reply to the client's request for a list.
  std::string reply(const Message& request, const ListKind& kind);
  // Gives each URI scheme in this list to the first server that uses it.
  void claim_schemes(const ListKind& kind);
  // Returns the server's own name for the item with this public name, or "" if it lists none.
  std::string own_name(size_t server, const ListKind& kind, std::string_view name);

 private:
  Strings names_;
  UriOwners& uri_owners_;
  std::vector<std::map<std::string_view, Strings>> lists_;  // They are by server, then by method.
};

}  // namespace box::proxy
