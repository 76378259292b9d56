#pragma once

#include "base/text/syntax_tree.hpp"

namespace box::syntax {

// The values of JSON5 and of TOML, which differ only in their details.
class ConfigScanner {
 public:
  ConfigScanner(std::string_view text, Syntax syntax, const std::string& origin);

  // Skips blanks and comments, and line ends too unless `within_line`.
  void skip(bool within_line = false);
  bool take(std::string_view token);
  void expect(std::string_view token);
  Value value(size_t depth);
  // Reads a key and its value into the map.
  Value& member(Value& map, size_t depth);
  // Reads a TOML key, and returns the table of its last part, which is left in `last`.
  Value& path(Value& table, Value& last, size_t depth);

  size_t at() const { return at_; }
  bool at_end() const { return at_ == text_.size(); }
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  std::string_view rest() const { return text_.substr(at_); }
  bool at_quote() const { return rest().starts_with('"') || rest().starts_with('\''); }
  std::string key();
  std::string quoted();
  void escape(std::string& text);
  char32_t hex(size_t digits);
  std::string word();
  void items(Value& container, std::string_view close, size_t depth);
  void count(size_t depth);

  std::string_view text_;
  bool toml_;
  const std::string& origin_;
  size_t at_ = 0;
  size_t values_ = 0;
};

}  // namespace box::syntax
