#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text/text.hpp"

namespace box::clients {

// Reads the options that come before the first operand of another program's command.
class OptionReader {
 public:
  // Each of `joined_letters` is a short option whose value may follow it directly, as in -eX=1.
  OptionReader(const Strings& words, size_t start, std::string_view joined_letters = "")
      : words_(words), at_(start), joined_letters_(joined_letters) {}

  // Moves to the next option. Returns false if the operand comes instead.
  bool next() {
    if (at_ == words_.size()) throw UsageError("it names no package or image");
    const std::string& word = words_[at_];
    if (word == "--" && ++at_ == words_.size()) return next();
    if (word == "--" || !word.starts_with('-')) return false;
    ++at_;
    const bool is_joined = word.size() > 2 && contains(joined_letters_, word.substr(1, 1));
    flag_ = is_joined ? word.substr(0, 2) : cut(word, '=').first;
    joined_.reset();
    if (flag_ != word) joined_ = word.substr(flag_.size() + (word[flag_.size()] == '=' ? 1 : 0));
    return true;
  }

  bool is(const Strings& flags) const { return has(flags, flag_); }
  const std::string& flag() const { return flag_; }

  std::string value() {
    if (joined_) return *joined_;
    if (at_ == words_.size()) refuse();
    return words_[at_++];
  }

  [[noreturn]] void refuse() const {
    throw UsageError("its option " + flag_ + " has no equal in a box");
  }

  size_t position() const { return at_; }
  const std::string& operand() const { return words_[at_]; }
  Strings rest() const { return {words_.begin() + static_cast<ptrdiff_t>(at_) + 1, words_.end()}; }

 private:
  const Strings& words_;
  size_t at_;
  std::string_view joined_letters_;
  std::string flag_;
  std::optional<std::string> joined_;
};

}  // namespace box::clients
