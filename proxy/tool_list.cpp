#include "proxy/tool_list.hpp"

namespace box::proxy {
namespace {

bool passes(json::View tool, const std::function<bool(const std::string&)>& may_show) {
  if (!tool.is_object()) return false;
  bool named = false;
  for (const auto& [key, value] : tool.items()) {
    if (!reads_as(key.text(), "name")) continue;
    const std::string name = value.text();
    if (name.empty() || name.find('\0') != std::string::npos || !may_show(name)) return false;
    named = true;
  }
  return named;
}

}  // namespace

std::optional<std::string> filter_tools(const Message& reply,
                                        const std::function<bool(const std::string&)>& may_show) {
  std::string filtered;
  const char* copied = reply.line.data();
  bool changed = false;
  for (const auto& [key, list] : reply.result.items()) {
    if (!list.is_array() || !reads_as(key.text(), "tools")) continue;
    filtered.append(copied, list.raw().data()) += '[';
    for (const json::Item& tool : list.items()) {
      if (!passes(tool.value, may_show)) {
        changed = true;
        continue;
      }
      if (filtered.back() != '[') filtered += ',';
      filtered += tool.value.raw();
    }
    filtered += ']';
    copied = list.raw().data() + list.raw().size();
  }
  if (!changed) return std::nullopt;
  filtered.append(copied, reply.line.data() + reply.line.size());
  return filtered;
}

}  // namespace box::proxy
