#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/json_view.hpp"
#include "base/text.hpp"

namespace box::json {

// Writes one object on one line. Unlike a tree library, it can take a peer's value as spelled.
class Object {
 public:
  Object();

  Object& text(std::string_view key, std::string_view value);
  Object& texts(std::string_view key, const Words& values);
  Object& number(std::string_view key, int64_t value);
  Object& count(std::string_view key, uint64_t value);
  Object& flag(std::string_view key, bool value);
  Object& object(std::string_view key, const Object& value);
  // Valid JSON, byte for byte.
  Object& raw(std::string_view key, std::string_view value);
  // A peer's value through append_tamed(); null for no value.
  Object& tamed(std::string_view key, View value);

  std::string str() const { return "{" + members_ + "}"; }
  // The text between the braces.
  std::string_view members() const { return members_; }

 private:
  void begin_member(std::string_view key);

  std::string members_;
};

// An array of values that are JSON already.
inline std::string array(const Words& values) {
  return "[" + join(values, ",") + "]";
}

}  // namespace box::json
