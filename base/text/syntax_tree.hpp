#pragma once

#include <string>
#include <vector>

#include "base/text/text.hpp"

// This reads other programs' JSON5 and TOML files so that each value's bytes are known, and one can
// be changed alone. No library at hand reads JSON5, or gives byte offsets for TOML.
namespace box::syntax {

enum class Syntax { json, toml };

// Holds one value, and the offsets of its bytes in the file.
struct Value {
  enum class Kind { other, text, list, map };
  static constexpr size_t kNowhere = std::string_view::npos;

  // Returns a map's last member of that name, as clients do, or null if there is none.
  const Value* find(std::string_view wanted) const;
  // Returns that member's `text`, or "" if there is no such member.
  std::string text_at(std::string_view wanted) const;

  Kind kind = Kind::other;
  bool is_table = false;  // It is a TOML map with no braces, and ends at its header, if any.
  std::string key;
  std::string text;  // A string is decoded, and an `other` is as it was written.
  std::vector<Value> children;
  size_t key_begin = 0;  // If the key is dotted, this is where its last part begins.
  size_t begin = 0;
  size_t end = 0;
  size_t comma = kNowhere;  // This is the offset of the comma after the value.
};

// Returns the root, which is an empty map for an empty file. Throws a UsageError that names the
// file and the line.
Value parse_config(std::string_view text, Syntax syntax, const std::string& origin);

}  // namespace box::syntax
