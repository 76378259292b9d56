#include "proxy/protocol/definitions.hpp"

#include <algorithm>

#include "base/text/terminal.hpp"
#include "proxy/protocol/limits.hpp"

namespace box::proxy {

std::vector<json::View> definition_lists(json::View result, const ListKind& kind) {
  std::vector<json::View> lists;
  for (const auto& [key, value] : result.items()) {
    if ((value.is_array() || value.is_object()) && reads_as(key.text(), kind.key))
      lists.push_back(value);
  }
  return lists;
}

std::optional<std::string> definition_name(const ListKind& kind, json::View item) {
  std::optional<std::string> name;
  for (const auto& [key, value] : item.items()) {
    if (!reads_as(key.text(), kind.field)) continue;
    const std::string text = value.text();
    if (text.empty() || text.size() > kMaxNameBytes || text.find('\0') != std::string::npos ||
        name.value_or(text) != text) {
      return std::nullopt;
    }
    name = text;
  }
  return name;
}

std::optional<std::string> filter_definitions(
    std::string_view line, const ListKind& kind,
    const std::function<bool(const std::string&)>& may_show) {
  std::string filtered;
  const char* copied = line.data();
  bool changed = false;
  for (const json::View list : definition_lists(json::View(trim(line))["result"], kind)) {
    filtered.append(copied, list.raw().data()) += '[';
    for (const json::Item& item : list.items()) {
      // A lenient client might take the members of an object for a list.
      const auto name = list.is_array() ? definition_name(kind, item.value) : std::nullopt;
      if (!name || !may_show(*name)) {
        changed = true;
        continue;
      }
      if (filtered.back() != '[') filtered += ',';
      filtered += item.value.raw();
    }
    filtered += ']';
    copied = list.raw().data() + list.raw().size();
  }
  if (!changed) return std::nullopt;
  filtered.append(copied, line.data() + line.size());
  return filtered;
}

size_t nesting_depth(std::string_view canonical) {
  size_t deepest = 0;
  for (size_t at = 0, depth = 0; at < canonical.size();) {
    const char c = canonical[at];
    if (c == '{' || c == '[') deepest = std::max(deepest, ++depth);
    if (c == '}' || c == ']') --depth;
    at += c == '"' ? json::string_size(canonical.substr(at)) : 1;
  }
  return deepest;
}

// Canonical JSON writes most such characters as escapes, and little else. printable() finds the
// rest.
bool has_invisible(std::string_view canonical) {
  for (size_t at = 0; (at = canonical.find('\\', at)) != std::string_view::npos; at += 2) {
    if (!contains(R"("\nrt)", canonical.substr(at + 1, 1))) return true;
  }
  return printable(canonical) != canonical;
}

}  // namespace box::proxy
