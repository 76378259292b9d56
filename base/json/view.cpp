#include "base/json/view.hpp"

#include <algorithm>

#include "base/json/string.hpp"
#include "base/text/units.hpp"

namespace box::json {
namespace {

bool is_separator(char c) {
  return c == ',' || c == ':' || static_cast<unsigned char>(c) <= ' ';
}

size_t container_size(std::string_view text) {
  size_t at = 0;
  for (size_t depth = 0; at < text.size();) {
    const char c = text[at];
    at += c == '"' ? string_size(text.substr(at)) : 1;
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && --depth == 0) break;
  }
  return at;
}

View take_value(std::string_view& text) {
  while (!text.empty() && is_separator(text.front())) text.remove_prefix(1);
  const View start(text);
  size_t size = 0;
  if (start.is_string()) {
    size = string_size(text);
  } else if (start.is_object() || start.is_array()) {
    size = container_size(text);
  } else {
    size = std::find_if(text.begin(), text.end(),
                        [](char c) { return is_separator(c) || c == '}' || c == ']'; }) -
           text.begin();
  }
  const View value(text.substr(0, size));
  text.remove_prefix(size);
  return value;
}

std::string_view inside(View value) {
  return value.raw().substr(1, value.raw().size() - 2);
}

}  // namespace

View first_value(std::string_view text) {
  return take_value(text);
}

size_t string_size(std::string_view text) {
  for (size_t at = 0; (at = text.find('"', at + 1)) != std::string_view::npos;) {
    const size_t backslashes = at - 1 - text.find_last_not_of('\\', at - 1);
    if (backslashes % 2 == 0) return at + 1;
  }
  return text.size();
}

std::string View::text() const {
  std::string decoded;
  if (is_string()) append_decoded(decoded, inside(*this));
  return decoded;
}

bool View::equals(std::string_view wanted) const {
  if (!is_string()) return false;
  const std::string_view spelled = inside(*this);
  return contains(spelled, "\\") ? text() == wanted : spelled == wanted;
}

Strings View::texts() const {
  return strings_of(items(), [](const Item& item) { return item.value.text(); });
}

std::optional<uint64_t> View::count() const {
  return parse_count(raw_);
}

View View::operator[](std::string_view key) const {
  if (!is_object()) return {};
  for (const Item& item : items()) {
    if (item.key.equals(key)) return item.value;
  }
  return {};
}

Items View::items() const {
  return Items(*this);
}

Items::Items(View container) : keyed_(container.is_object()) {
  if (keyed_ || container.is_array()) rest_ = inside(container);
  ++*this;
}

Items& Items::operator++() {
  if (keyed_) item_.key = take_value(rest_);
  item_.value = take_value(rest_);
  return *this;
}

}  // namespace box::json
