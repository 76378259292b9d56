#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/text.hpp"

namespace box::json {

class Items;

// Points at one value inside JSON text that a Scanner accepted, or at no value. It keeps the bytes
// as they were sent, which a tree of decoded values can't, and it owns nothing.
class View {
 public:
  View() = default;
  explicit View(std::string_view raw) : raw_(raw) {}

  explicit operator bool() const { return !raw_.empty(); }
  std::string_view raw() const { return raw_; }

  bool is_object() const { return raw_.starts_with('{'); }
  bool is_array() const { return raw_.starts_with('['); }
  bool is_string() const { return raw_.starts_with('"'); }
  bool is_number() const { return *this && (raw_[0] == '-' || (raw_[0] >= '0' && raw_[0] <= '9')); }
  bool is_null() const { return raw_ == "null"; }
  bool is_true() const { return raw_ == "true"; }

  // Returns a string's decoded text, or an empty text for anything else.
  std::string text() const;
  // Returns a string's decoded text, or anything else as it is spelled.
  std::string plain() const { return is_string() ? text() : std::string(raw_); }
  bool equals(std::string_view wanted) const;
  // Returns the text() of each of an array's elements.
  Strings texts() const;
  // Returns nothing unless the value is a whole number that is not negative.
  std::optional<uint64_t> count() const;

  // Returns an object's first member of that name, or else no value.
  View operator[](std::string_view key) const;
  // Returns an object's members or an array's elements. Anything else has none.
  Items items() const;

 private:
  std::string_view raw_;
};

// Holds one member of an object, or one element of an array.
struct Item {
  View key;  // This has no value in an array.
  View value;
};

// Steps through a container's items. The range is its own iterator.
class Items {
 public:
  explicit Items(View container);

  struct End {};
  Items begin() const { return *this; }
  static End end() { return {}; }
  bool operator==(End /*end*/) const { return !item_.value; }
  const Item& operator*() const { return item_; }
  Items& operator++();

 private:
  std::string_view rest_;
  bool keyed_;
  Item item_;
};

// Returns the value that comes first in a part of valid JSON, after any white space, comma or
// colon.
View first_value(std::string_view text);

// Returns the size of the string, quotes included, that starts the text.
size_t string_size(std::string_view text);

}  // namespace box::json
