#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/view.hpp"

namespace box {

// Every mask begins with this.
inline constexpr std::string_view kMaskPrefix = "[secret:";

// Replaces secrets with "[secret:NAME]". It stops accidents; a server that wants to can re-encode.
class Masker {
 public:
  // A shorter secret would turn up by chance, even in the protocol's own words.
  static constexpr size_t kShortest = 4;

  // What is masked depends on where the text goes.
  enum class Scope {
    // Every secret is masked. This is for the log, stderr and stored files.
    all,
    // A secret that could turn up by chance is left. This is for results, which a model may write
    // back.
    distinctive,
  };

  // Returns false for a short or word-like value, such as "postgres", "SHOP" or "admin123".
  static bool is_distinctive(std::string_view value);

  void add(std::string_view name, std::string_view value);
  // Lets mask_in() recognise the mask of a secret whose value this masker does not have.
  void add_name(std::string_view name);
  bool empty() const { return patterns_.empty(); }

  // Returns the text with its secrets masked, also where they have the usual JSON escapes.
  std::string in_text(std::string_view text, Scope scope = Scope::all) const;
  // Makes the text printable first, since dropping a colour code can join the halves of a secret.
  std::string for_terminal(std::string_view text) const;
  // Masks valid JSON, however its strings are escaped, except in the `spared` values. Returns
  // nothing if it holds no secret; else only the strings and numbers with one have changed.
  std::optional<std::string> in_json(std::string_view json, Scope scope = Scope::all,
                                     std::vector<json::View> spared = {}) const;

  // Returns a mask that stands in one of the strings of valid JSON, or "" if there is none.
  std::string mask_in(std::string_view json) const;

  // Masks text that comes in pieces. It holds back an end that may be the start of a secret.
  class Stream {
   public:
    explicit Stream(const Masker& masker, Scope scope = Scope::all)
        : masker_(masker), scope_(scope) {}
    // Returns the masked text that can go out now. An empty piece ends the stream.
    std::string pass(std::string_view piece);

   private:
    const Masker& masker_;
    Scope scope_;
    std::string held_;
  };

 private:
  struct Pattern {
    std::string text;
    std::string mask;
  };

  // Appends the text up to `until`, or to the end of a secret across it; returns how much that was.
  size_t append_masked(std::string& out, std::string_view text, size_t until, Scope scope) const;
  bool finds_any(std::string_view text, Scope scope) const;
  // Returns the offset from which the rest of the text may be the start of a secret.
  size_t undecided_end(std::string_view text, Scope scope) const;
  const std::vector<Pattern>& patterns(Scope scope) const {
    return scope == Scope::all ? patterns_ : distinctive_;
  }

  std::vector<Pattern> patterns_;
  std::vector<Pattern> distinctive_;
  Strings masks_;
};

}  // namespace box
