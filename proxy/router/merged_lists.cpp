#include "proxy/router/merged_lists.hpp"

#include <set>
#include <utility>

#include "base/json/edit.hpp"
#include "base/json/string.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/translation.hpp"

namespace box::proxy {
namespace {

bool is_missing_or(json::View value, bool (json::View::*is)() const) {
  return !value || (value.*is)();
}

// Returns the tool without what can't be carried to a client of this generation.
std::string carried_tool(json::View tool, Generation generation) {
  const bool output_fits =
      generation == Generation::modern || tool["outputSchema"]["type"].equals("object");
  return json::with_members(tool.raw(), tool, [&](std::string_view key) {
    return key == "execution" || (key == "outputSchema" && !output_fits);
  });
}

}  // namespace

bool is_fit_to_offer(const ListKind& kind, json::View item) {
  using json::View;
  if (item["name"].text().empty() || item[kind.field].text().empty() ||
      !is_missing_or(item["description"], &View::is_string) ||
      !is_missing_or(item["annotations"], &View::is_object) ||
      !is_missing_or(item["arguments"], &View::is_array)) {
    return false;
  }
  return kind.key != "tools" || (item["inputSchema"]["type"].equals("object") &&
                                 !item["execution"]["taskSupport"].equals("required"));
}

bool MergedLists::replace(size_t server, const ListKind& kind, Strings items) {
  Strings& list = lists_[server][kind.method];
  list.swap(items);
  return list != items;
}

Strings MergedLists::forget(size_t server) {
  Strings methods;
  for (const auto& [method, items] : std::exchange(lists_[server], {})) {
    if (!items.empty()) methods.emplace_back(method);
  }
  return methods;
}

std::string MergedLists::reply(const Message& request, const ListKind& kind) {
  const Generation generation = generation_of(request);
  Strings merged;
  std::set<std::string> seen;
  for (size_t at = 0; at < names_.size(); ++at) {
    for (const std::string& listed : lists_[at][kind.method]) {
      const std::string item =
          kind.key == "tools" ? carried_tool(json::View(listed), generation) : listed;
      const std::string own = json::View(item)[kind.field].text();
      if (kind.field != "name") uri_owners_.claim(at, own);
      const std::string name =
          kind.field == "name" ? public_name(names_[at], own) : uri_owners_.public_uri(at, own);
      if (seen.insert(name).second)
        merged.push_back(with_only(item, json::View(item), kind.field, json::quote(name)));
    }
  }
  const std::string line =
      result_reply(request.id, json::Object().raw(kind.key, json::array(merged)).str());
  return generation == Generation::modern ? as_modern_reply(line, kind.method) : line;
}

void MergedLists::claim_schemes(const ListKind& kind) {
  for (size_t at = 0; at < names_.size(); ++at) {
    for (const std::string& item : lists_[at][kind.method])
      uri_owners_.claim(at, json::View(item)[kind.field].text());
  }
}

std::string MergedLists::own_name(size_t server, const ListKind& kind, std::string_view name) {
  for (const std::string& item : lists_[server][kind.method]) {
    std::string listed = json::View(item)["name"].text();
    if (public_name(names_[server], listed) == name) return listed;
  }
  return "";
}

}  // namespace box::proxy
