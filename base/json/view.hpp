#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/text.hpp"

namespace box::json {

class Items;

// One value inside JSON text that a Scanner accepted, or no value. It keeps the bytes as they were
// sent, which a tree of decoded values can't, and it owns nothing.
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

  // A string's decoded text; empty for anything else.
  std::string text() const;
  // The same, but anything else as it is spelled.
  std::string plain() const { return is_string() ? text() : std::string(raw_); }
  bool equals(std::string_view wanted) const;
  // The texts of an array's elements.
  Strings texts() const;
  std::optional<uint64_t> count() const;

  // An object's first member of that name; no value for anything else.
  View operator[](std::string_view key) const;
  // An object's members or an array's elements; none for anything else.
  Items items() const;

 private:
  std::string_view raw_;
};

struct Item {
  View key;  // No value in an array.
  View value;
};

// A range that is its own iterator.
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

// The value that comes first in a part of valid JSON, after any white space, comma or colon.
View first_value(std::string_view text);

// The size of the string, quotes included, that starts the text.
size_t string_size(std::string_view text);

}  // namespace box::json
