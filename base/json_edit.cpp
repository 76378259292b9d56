#include "base/json_edit.hpp"

#include <algorithm>

#include "base/json_string.hpp"

namespace box::json {
namespace {

std::string spell(View value, bool spread, size_t depth) {
  if (value.is_string()) return quote(value.text());
  if (!value.is_object() && !value.is_array()) return std::string(value.raw());
  Words parts;
  for (const auto& [key, part] : value.items()) {
    parts.push_back((key ? quote(key.text()) + (spread ? ": " : ":") : "") +
                    spell(part, spread, depth + 1));
  }
  if (value.is_object()) std::sort(parts.begin(), parts.end());
  const auto line = [&](size_t indent) {
    return spread && !parts.empty() ? "\n" + std::string(2 * indent, ' ') : "";
  };
  return value.raw().front() + line(depth + 1) + join(parts, "," + line(depth + 1)) + line(depth) +
         value.raw().back();
}

}  // namespace

std::string canonical(View value) {
  return spell(value, false, 0);
}

std::string indented(View value) {
  return spell(value, true, 0);
}

std::string with_members(std::string_view document, View object,
                         const std::function<bool(std::string_view key)>& drops,
                         std::string_view added) {
  const size_t start = object.raw().data() - document.data();
  std::string edited(document.substr(0, start + 1));
  const auto add = [&](std::string_view member) {
    if (edited.size() > start + 1) edited += ',';
    edited += member;
  };
  for (const auto& [key, value] : object.items()) {
    if (!drops(key.text())) add({key.raw().data(), value.raw().data() + value.raw().size()});
  }
  if (!added.empty()) add(added);
  return edited.append(document.substr(start + object.raw().size() - 1));
}

std::string with_value(std::string_view document, View old, std::string_view value) {
  const size_t start = old.raw().data() - document.data();
  std::string edited;
  edited.reserve(document.size() + value.size());
  edited.append(document.substr(0, start)).append(value);
  edited.append(document.substr(start + old.raw().size()));
  return edited;
}

}  // namespace box::json
