#pragma once

#include <string>
#include <vector>

#include "base/text/text.hpp"

// Reads other programs' JSON5 and TOML files so that each value's bytes are known and one can be
// changed alone. No library at hand reads JSON5, or gives byte offsets for TOML.
namespace box::syntax {

enum class Syntax { json, toml };

struct Value {
  enum class Kind { other, text, list, map };
  static constexpr size_t kNowhere = std::string_view::npos;

  // A map's last member of that name, as clients take it; null if there is none.
  const Value* find(std::string_view wanted) const;

  Kind kind = Kind::other;
  bool is_table = false;  // A TOML map with no braces. It ends at its header, if it has one.
  std::string key;
  std::string text;  // Decoded; as spelled for `other`.
  std::vector<Value> children;
  size_t key_begin = 0;  // Of the last part, if the key is dotted.
  size_t begin = 0;
  size_t end = 0;
  size_t comma = kNowhere;  // That which follows it.
};

// JSON may be JSON5. An empty file is an empty map. Throws a UsageError that names file and line.
Value parse_config(std::string_view text, Syntax syntax, const std::string& origin);

}  // namespace box::syntax
