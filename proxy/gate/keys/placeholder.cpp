#include "proxy/gate/keys/placeholder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text/digest.hpp"
#include "base/text/text.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kSmallLetters = "abcdefghijklmnopqrstuvwxyz";
constexpr std::string_view kCapitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
// With fewer random characters, a key or its placeholder would turn up in traffic by chance.
constexpr size_t kFewestRandom = 8;
constexpr size_t kLongestPrefix = 16;
constexpr size_t kLongestKey = 16'384;

size_t count_of(std::string_view set, std::string_view text) {
  return std::ranges::count_if(text, [&](char c) { return contains(set, {&c, 1}); });
}

// "ghp", "api03" and "PMAK" are labels. A part of a UUID or of mixed-case noise is not.
bool is_label(std::string_view word) {
  return !word.empty() && word.size() <= 8 && is_made_of(word, "") &&
         count_of(kDigits, word.substr(0, 1)) == 0 && count_of(kDigits, word) <= 2 &&
         (count_of(kSmallLetters, word) == 0 || count_of(kCapitals, word) == 0) &&
         (word.size() < 4 || !is_hex(lower(word)));
}

// The prefix is shown to the box, so it is never more than a third of the key.
size_t prefix_size(std::string_view key) {
  const std::string_view start = key.substr(0, std::min(kLongestPrefix, key.size() / 3));
  // Atlassian's, Google's and Brave's keys and every JWT begin with these, with no separator.
  for (const std::string_view known : {"ATATT", "AIza", "BSA", "eyJ"}) {
    if (start.starts_with(known)) return known.size();
  }
  size_t size = 0;
  for (size_t end = 0; (end = start.find_first_of("_-", size)) != std::string_view::npos;) {
    if (!is_label(start.substr(size, end - size))) break;
    size = end + 1;
  }
  return size;
}

std::string alphabet_of(std::string_view key) {
  std::string alphabet(count_of(kDigits, key) > 0 ? kDigits : "");
  const bool is_hexadecimal = count_of(kSmallLetters.substr(6), lower(key)) == 0;
  for (const std::string_view letters : {kSmallLetters, kCapitals}) {
    if (count_of(letters, key) > 0) alphabet += letters.substr(0, is_hexadecimal ? 6 : 26);
  }
  return alphabet;
}

}  // namespace

size_t scheme_size(std::string_view value) {
  const std::string_view word = cut(value, ' ').first;
  return word != value && has({"bearer", "basic", "token"}, lower(word)) ? word.size() + 1 : 0;
}

std::string make_placeholder(const std::string& name, std::string_view key) {
  const auto refuse = [&](std::string_view problem) {
    return UsageError(fmt::format(
        "--secret-for: the secret {} {}; drop --secret-for to give the box the secret itself", name,
        problem));
  };
  if (key.size() > kLongestKey ||
      std::ranges::any_of(key, [](unsigned char c) { return c < ' ' || c == 127; }))
    throw refuse("has a control character or is over 16 KiB, so no header can carry it");
  const size_t kept = prefix_size(key);
  const std::string alphabet = alphabet_of(key.substr(kept));
  if (count_of(alphabet, key.substr(kept)) < kFewestRandom)
    throw refuse(fmt::format("is too short, as it needs {} letters or digits", kFewestRandom));
  std::string placeholder(key);
  while (placeholder == key) {
    for (size_t at = kept; at < key.size(); ++at) {
      if (!is_made_of(key.substr(at, 1), "")) continue;
      placeholder[at] = alphabet[std::stoul(random_hex(3), nullptr, 16) % alphabet.size()];
    }
  }
  return placeholder;
}

}  // namespace box::proxy
