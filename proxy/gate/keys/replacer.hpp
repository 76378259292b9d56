#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

namespace box::proxy {

// Replaces some texts with others of the same length, so that no Content-Length changes. Where two
// overlap, the earlier wins, and then the longer. What it has put in is not searched again.
class Replacer {
 public:
  // The two texts must have the same length, which must not be 0.
  void add(std::string from, std::string to);
  bool empty() const { return pairs_.empty(); }

  bool finds_any(std::string_view text) const;
  std::string replaced(std::string text) const;

  // Replaces in a text that comes in pieces. It holds back an end that is made of the characters of
  // keys. It does not ask whether that end is the start of a real key, since a box could then
  // guess a key letter by letter from what arrives late.
  class Stream {
   public:
    // The replacer must outlive the stream.
    explicit Stream(const Replacer& replacer) : replacer_(replacer) {}

    // Returns the text that can go out now.
    std::string pass(std::string_view piece, bool is_last);

   private:
    const Replacer& replacer_;
    std::string held_;
  };

 private:
  struct Pair {
    std::string from;
    std::string to;
  };

  // Replaces what begins before `limit`. Returns `limit`, or the end of a replacement across it.
  size_t replace_before(std::string& text, size_t limit) const;

  std::vector<Pair> pairs_;  // The longest come first.
  std::bitset<256> alphabet_;
};

}  // namespace box::proxy
