#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_view.hpp"

namespace box {

// Replaces secrets with "[secret:NAME]". It stops accidents; a server that wants to can re-encode.
class Masker {
 public:
  // Anything shorter turns up by chance, in the protocol's own words too.
  static constexpr size_t kShortest = 4;

  void add(std::string_view name, std::string_view value);
  bool empty() const { return patterns_.empty(); }

  // Also finds the usual JSON spellings.
  std::string in_text(std::string_view text) const;
  // In valid JSON, however its strings are escaped, except in the value `spared`. Nothing if there
  // is no secret; else valid JSON, in which only the strings and numbers with one have changed.
  std::optional<std::string> in_json(std::string_view json, json::View spared = {}) const;

  // For text that comes in pieces: holds back an end that may be the start of a secret.
  class Stream {
   public:
    explicit Stream(const Masker& masker) : masker_(masker) {}
    // An empty piece is the end.
    std::string pass(std::string_view piece);

   private:
    const Masker& masker_;
    std::string held_;
  };

 private:
  struct Pattern {
    std::string text;
    std::string label;
  };

  // Appends the text up to `until`, or to the end of a secret across it; returns how much that was.
  size_t append_masked(std::string& out, std::string_view text, size_t until) const;
  bool finds_any(std::string_view text) const;
  size_t undecided_end(std::string_view text) const;

  std::vector<Pattern> patterns_;
};

}  // namespace box
