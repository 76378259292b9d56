#include "proxy/gate/keys/key_swap.hpp"

#include <fmt/format.h>

#include "base/json/string.hpp"
#include "base/text/digest.hpp"
#include "base/text/masker.hpp"
#include "base/text/text.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxCredentials = 4;
// A shorter run could turn up by chance, or be guessed from whether it is replaced.
constexpr size_t kShortestRun = 12;

std::string percent_encoded(std::string_view text, std::string_view unescaped, bool in_capitals) {
  std::string encoded;
  for (const char c : text) {
    const std::string escape = fmt::format("%{:02X}", static_cast<unsigned char>(c));
    encoded += is_made_of({&c, 1}, unescaped) ? std::string(1, c)
               : in_capitals                  ? escape
                                              : lower(escape);
  }
  return encoded;
}

// Each of these returns ways to spell a text. Letters and digits are never escaped, so each
// spelling of a key has the length of its placeholder's.
using Speller = Strings (*)(const std::string& text);

Strings url_spellings(const std::string& text) {
  Strings spellings{text};
  // The URL libraries of different languages leave these characters as they are.
  for (const char* unescaped : {"-._~", "-._~/", "-._~!*'()", "-._*"}) {
    const std::string encoded = percent_encoded(text, unescaped, true);
    append(spellings,
           {encoded, replace_all(encoded, "%20", "+"), percent_encoded(text, unescaped, false)});
  }
  return spellings;
}

Strings json_spellings(const std::string& text) {
  const std::string quoted = json::quote(text);
  const std::string plain = quoted.substr(1, quoted.size() - 2);
  // PHP, Gson and .NET each escape one more character that keys often have.
  return {plain, replace_all(plain, "/", "\\/"), replace_all(plain, "=", "\\u003d"),
          replace_all(plain, "+", "\\u002B")};
}

// Returns the base64 characters that depend on the text alone, when it follows `offset` bytes.
std::string base64_at(size_t offset, const std::string& text) {
  const size_t first = (offset * 8 + 5) / 6;
  return base64(std::string(offset, ' ') + text)
      .substr(first, (offset + text.size()) * 8 / 6 - first);
}

void add_spellings(Replacer& replacer, Speller speller, const std::string& from,
                   const std::string& to, const std::string& before = "") {
  const Strings old_ones = speller(from);
  const Strings new_ones = speller(to);
  for (size_t at = 0; at < old_ones.size(); ++at)
    replacer.add(before + old_ones[at], before + new_ones[at]);
}

// However a service escapes the key's punctuation, its long runs of letters and digits stay.
void add_long_runs(Replacer& replacer, const Keyring::Key& key) {
  for (size_t start = 0, end = 0; start < key.value.size(); start = ++end) {
    while (end < key.value.size() && is_made_of(key.value.substr(end, 1), "")) ++end;
    const std::string run = key.value.substr(start, end - start);
    if (run.size() >= kShortestRun && Masker::is_distinctive(run))
      replacer.add(run, key.placeholder.substr(start, run.size()));
  }
}

void add_for_responses(Replacer& replacer, const Keyring::Key& key) {
  for (const Speller speller : {url_spellings, json_spellings})
    add_spellings(replacer, speller, key.value, key.placeholder);
  add_long_runs(replacer, key);
  // A response may repeat Basic credentials that went out on another connection.
  for (size_t offset = 0; offset < 3; ++offset)
    replacer.add(base64_at(offset, key.value), base64_at(offset, key.placeholder));
}

// Inside a JSON string these quotes would be escaped, so a member's name can't be forged there.
void add_for_body(Replacer& replacer, const Keyring::Key& key) {
  const std::string& field = key.binding.body_field;
  if (field.empty()) {
    for (const Speller speller : {url_spellings, json_spellings})
      add_spellings(replacer, speller, key.placeholder, key.value);
    return;
  }
  for (const char* colon : {":", ": "})
    add_spellings(replacer, json_spellings, key.placeholder, key.value,
                  fmt::format("\"{}\"{}\"", field, colon));
}

}  // namespace

KeySwap::KeySwap(const Keyring& keyring, std::string_view host, uint16_t port) {
  for (const Keyring::Key& key : keyring.keys()) {
    add_for_responses(responses_, key);
    if (!key.binding.host.covers(host, port)) continue;
    keys_.push_back(&key);
    add_spellings(headers_, url_spellings, key.placeholder, key.value);
    credentials_.add(key.placeholder, key.value);
    const std::string& field = key.binding.query_field;
    if (key.binding.in_query)
      add_spellings(query_, url_spellings, key.placeholder, key.value,
                    field.empty() ? "" : "&" + field + "=");
    if (key.binding.in_body) add_for_body(body_, key);
  }
}

std::string KeySwap::fill_query(std::string_view query) const {
  return query_.replaced("&" + std::string(query)).substr(1);
}

std::string KeySwap::fill_header(const std::string& value) {
  std::string filled = headers_.replaced(value);
  const auto [scheme, rest] = cut(value, ' ');
  if (filled != value || lower(scheme) != "basic") return filled;
  const std::string credentials = from_base64(trim(rest));
  if (!credentials_.finds_any(credentials)) return value;
  const std::string real = base64(credentials_.replaced(credentials));
  // With this a response repeats exactly what the box sent, even at the key's two edges.
  if (remembered_ < kMaxCredentials && responses_.replaced(real) != base64(credentials)) {
    ++remembered_;
    responses_.add(real, base64(credentials));
  }
  return fmt::format("{} {}", scheme, real);
}

std::string KeySwap::key_left_in(std::string_view text, bool policy::KeyBinding::*place) const {
  for (const Keyring::Key* key : keys_) {
    if (!(key->binding.*place) && contains(text, key->placeholder)) return key->binding.name;
  }
  return "";
}

}  // namespace box::proxy
