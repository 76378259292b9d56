#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/json/view.hpp"
#include "base/text/text.hpp"
#include "base/text/text_buffer.hpp"

namespace box::json {

// Writes one object on one line. Unlike a tree library, it can take a peer's value as spelled.
// Keys are our own words, which need no escapes; only add() takes any key.
class Object {
 public:
  Object& text(std::string_view key, std::string_view value) {
    return begin(key).append_text(value);
  }
  Object& texts(std::string_view key, const Strings& values);
  Object& flag(std::string_view key, bool value) { return raw(key, value ? "true" : "false"); }
  Object& object(std::string_view key, const Object& value) { return raw(key, value.str()); }

  template <typename Integer>
  Object& number(std::string_view key, Integer value) {
    begin(key).members_.append_number(value);
    return *this;
  }

  // Adds a value that is valid JSON already, byte for byte.
  Object& raw(std::string_view key, std::string_view value) {
    begin(key).members_ += value;
    return *this;
  }

  // Does the same, but leaves out the member if there is no value.
  Object& given(std::string_view key, View value) { return value ? raw(key, value.raw()) : *this; }
  // Adds a peer's value as append_sanitized() spells it, or null if there is no value.
  Object& sanitized(std::string_view key, View value) { return begin(key).append_value(value); }
  // Does the same under a peer's key.
  Object& add(std::string_view key, View value);

  std::string str() const;
  // Returns the text between the braces.
  std::string_view members() const { return members_.view(); }

 private:
  [[gnu::always_inline]] Object& begin(std::string_view key) {
    if (!members_.empty()) members_ += ',';
    ((members_ += '"') += key) += "\":";
    return *this;
  }

  Object& append_text(std::string_view text);
  Object& append_value(View value);

  TextBuffer members_;
};

// Returns an object of values that are JSON already, each written as by Object::add().
Object object_of(const std::map<std::string, std::string>& values);

// Returns an array of values that are JSON already.
inline std::string array(const Strings& values) {
  return "[" + join(values, ",") + "]";
}

}  // namespace box::json
