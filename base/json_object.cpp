#include "base/json_object.hpp"

#include "base/json_string.hpp"

namespace box::json {

Object::Object() {
  members_.reserve(256);  // Most records then take one allocation.
}

void Object::begin_member(std::string_view key) {
  if (!members_.empty()) members_ += ',';
  append_quoted(members_, key);
  members_ += ':';
}

Object& Object::text(std::string_view key, std::string_view value) {
  begin_member(key);
  append_quoted(members_, value);
  return *this;
}

Object& Object::texts(std::string_view key, const Words& values) {
  Words quoted;
  for (const std::string& value : values) quoted.push_back(quote(value));
  return raw(key, array(quoted));
}

Object& Object::number(std::string_view key, int64_t value) {
  return raw(key, std::to_string(value));
}

Object& Object::count(std::string_view key, uint64_t value) {
  return raw(key, std::to_string(value));
}

Object& Object::flag(std::string_view key, bool value) {
  return raw(key, value ? "true" : "false");
}

Object& Object::object(std::string_view key, const Object& value) {
  return raw(key, value.str());
}

Object& Object::raw(std::string_view key, std::string_view value) {
  begin_member(key);
  members_ += value;
  return *this;
}

Object& Object::tamed(std::string_view key, View value) {
  begin_member(key);
  append_tamed(members_, value ? value.raw() : "null");
  return *this;
}

}  // namespace box::json
