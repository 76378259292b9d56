#include "base/json/object.hpp"

#include "base/json/string.hpp"

namespace box::json {

Object& Object::append_text(std::string_view text) {
  if (plain_size(text, '"') == text.size()) {
    ((members_ += '"') += text) += '"';
  } else {
    members_ += quote(text);
  }
  return *this;
}

Object& Object::append_value(View value) {
  const std::string_view spelled = value ? value.raw() : "null";
  if (plain_size(spelled, '\\') == spelled.size()) {
    members_ += spelled;
  } else {
    std::string sanitized;
    append_sanitized(sanitized, spelled);
    members_ += sanitized;
  }
  return *this;
}

Object& Object::texts(std::string_view key, const Strings& values) {
  return raw(key, array(strings_of(values, quote)));
}

Object& Object::add(std::string_view key, View value) {
  if (!members_.empty()) members_ += ',';
  append_text(key).members_ += ':';
  return append_value(value);
}

std::string Object::str() const {
  return std::string("{").append(members()).append("}");
}

Object object_of(const std::map<std::string, std::string>& values) {
  Object object;
  for (const auto& [key, value] : values) object.add(key, View(value));
  return object;
}

}  // namespace box::json
