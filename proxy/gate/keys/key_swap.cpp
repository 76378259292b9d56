#include "proxy/gate/keys/key_swap.hpp"

#include <fmt/format.h>

#include "base/json/string.hpp"
#include "base/text/digest.hpp"
#include "base/text/text.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxCredentials = 4;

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

// Returns the ways in which URLs, forms and JSON spell a text. Letters and digits are never
// escaped, so each spelling of a key has the length of its placeholder's.
Strings spellings_of(const std::string& text) {
  const std::string quoted = json::quote(text);
  const std::string in_json = quoted.substr(1, quoted.size() - 2);
  Strings spellings{text, in_json, replace_all(in_json, "/", "\\/")};
  // The URL libraries of different languages leave these characters as they are.
  for (const char* unescaped : {"-._~", "-._~/", "-._~!*'()", "-._*"}) {
    const std::string encoded = percent_encoded(text, unescaped, true);
    append(spellings,
           {encoded, replace_all(encoded, "%20", "+"), percent_encoded(text, unescaped, false)});
  }
  return spellings;
}

// Returns the base64 characters that depend on the text alone, when it follows `offset` bytes.
std::string base64_at(size_t offset, const std::string& text) {
  const size_t first = (offset * 8 + 5) / 6;
  return base64(std::string(offset, ' ') + text)
      .substr(first, (offset + text.size()) * 8 / 6 - first);
}

void add_spellings(Replacer& replacer, const std::string& from, const std::string& to) {
  const Strings old_ones = spellings_of(from);
  const Strings new_ones = spellings_of(to);
  for (size_t at = 0; at < old_ones.size(); ++at) replacer.add(old_ones[at], new_ones[at]);
}

}  // namespace

KeySwap::KeySwap(const Keyring& keyring, std::string_view host, uint16_t port) {
  for (const Keyring::Key& key : keyring.keys()) {
    add_spellings(back_, key.value, key.placeholder);
    // A response may repeat Basic credentials that went out on another connection.
    for (size_t offset = 0; offset < 3; ++offset)
      back_.add(base64_at(offset, key.value), base64_at(offset, key.placeholder));
    if (!key.binding.host.covers(host, port)) continue;
    keys_.push_back(&key);
    add_spellings(headers_, key.placeholder, key.value);
    if (key.binding.in_query) add_spellings(query_, key.placeholder, key.value);
    if (key.binding.in_body) add_spellings(body_, key.placeholder, key.value);
  }
}

std::string KeySwap::fill_header(const std::string& value) {
  std::string filled = headers_.replaced(value);
  const auto [scheme, rest] = cut(value, ' ');
  if (filled != value || lower(scheme) != "basic") return filled;
  const std::string credentials = from_base64(trim(rest));
  if (!headers_.finds_any(credentials)) return value;
  const std::string real = base64(headers_.replaced(credentials));
  // With this a response repeats exactly what the box sent, even at the key's two edges.
  if (credentials_ < kMaxCredentials && back_.replaced(real) != base64(credentials)) {
    ++credentials_;
    back_.add(real, base64(credentials));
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
