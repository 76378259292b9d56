#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "base/json/view.hpp"

namespace box::json {

inline constexpr size_t kPadding = 64;
inline constexpr size_t kMaxDepth = 512;

// Points at text that is followed by kPadding readable bytes, the first of them white space, as
// simdjson needs.
struct Padded {
  std::string_view text;
};

// Owns a copy of a text, with the padding that a Scanner needs.
class PaddedString {
 public:
  explicit PaddedString(std::string_view text);
  Padded view() const { return {std::string_view(bytes_).substr(0, bytes_.size() - kPadding)}; }

 private:
  std::string bytes_;
};

// Receives the members of the top object, and of the objects directly in it, with decoded keys.
class Visitor {
 public:
  virtual ~Visitor() = default;
  virtual void member(std::string_view key, View value) = 0;
  virtual void inner_member(std::string_view /*outer*/, std::string_view /*key*/, View /*value*/) {}
};

enum class ScanResult { valid, repeated_key, too_deep, malformed };

// Checks all of a document by RFC 8259's grammar alone. simdjson's DOM would refuse JSON that real
// peers send (half a surrogate pair, 1e999), and On-Demand by itself checks only what is asked for.
class Scanner {
 public:
  // Repeated keys are looked for in objects up to `unique_depth`; the top object is at depth 1.
  explicit Scanner(size_t unique_depth);
  ~Scanner();

  // The document must be one object or array. With `repeated_key` it is otherwise valid.
  ScanResult scan(Padded document, Visitor* visitor = nullptr);

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

// Returns a view of the text, or no value unless it is a valid object or array. It copies the text
// for the check, so it is not for the hot path.
View parse(std::string_view text);

}  // namespace box::json
