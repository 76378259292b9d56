#include "base/text/masker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/json/string.hpp"
#include "base/text/terminal.hpp"

namespace box {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";

// memmem is linear, which string_view::find is not.
size_t find(std::string_view text, std::string_view pattern, size_t from = 0) {
  const void* found =
      ::memmem(text.data() + from, text.size() - from, pattern.data(), pattern.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : kNone;
}

std::string escaped(std::string_view value) {
  const std::string quoted = json::quote(value);
  return quoted.substr(1, quoted.size() - 2);
}

std::string ascii_only(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const char32_t character = take_character(text);
    out += character < 0x80 ? std::string(1, static_cast<char>(character))
                            : json::unicode_escape(character);
  }
  return out;
}

Strings spellings_of(std::string_view value) {
  const std::string plain = escaped(value);
  const std::string ascii = ascii_only(plain);  // Python
  std::string html = plain;                     // Go
  for (const char c : {'<', '>', '&'}) html = replace_all(html, {&c, 1}, json::unicode_escape(c));
  return {std::string(value),
          plain,
          ascii,
          html,
          replace_all(ascii, "/", "\\/") /* PHP */,
          escaped(plain),
          escaped(ascii),
          printable_lines(value) /* as we show it */,
          replace_all(value, "\n", "\r\n") /* through a terminal */};
}

std::string mask_for(std::string_view name) {
  return fmt::format("{}{}]", kMaskPrefix, name);
}

// Returns true for a word in one case, or with a capital, and perhaps a number after it.
bool is_word(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(kDigits) + 1);
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto is_lower = [](char c) {
    return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80;
  };
  return std::ranges::all_of(text, is_upper) ||
         std::ranges::all_of(text.substr(is_upper(text.front()) ? 1 : 0), is_lower);
}

// Calls `visit` with each string and number in valid JSON: its spelling, and its decoded text.
template <typename Visit>
void for_each_scalar(std::string_view json, const Visit& visit) {
  std::string decoded;
  for (size_t at = 0; (at = json.find_first_of("\"-0123456789", at)) != kNone;) {
    const std::string_view rest = json.substr(at);
    const bool quoted = rest.front() == '"';
    const std::string_view spelled = rest.substr(
        0, quoted ? json::string_size(rest) : rest.find_first_not_of("+-.0123456789eE"));
    std::string_view text = quoted ? spelled.substr(1, spelled.size() - 2) : spelled;
    if (contains(text, "\\")) {
      decoded.clear();
      json::append_decoded(decoded, text);
      text = decoded;
    }
    visit(spelled, text);
    at += spelled.size();
  }
}

}  // namespace

bool Masker::is_distinctive(std::string_view value) {
  constexpr size_t kShortestDistinctive = 8;
  // Some services hand out passwords of this many lower-case letters.
  constexpr size_t kAlwaysDistinctive = 16;
  value = trim(value);
  if (value.size() < kShortestDistinctive) return false;
  constexpr size_t kDistinctiveIfMixed = 12;
  const bool is_mixed =
      value.find_first_of(kDigits) != kNone && value.find_first_not_of(kDigits) != kNone;
  if (value.size() >= (is_mixed ? kDistinctiveIfMixed : kAlwaysDistinctive)) return true;
  for (size_t start = 0, end = 0; start < value.size(); start = end + 1) {
    end = std::min(value.find_first_of("-_. :/@", start), value.size());
    if (!is_word(value.substr(start, end - start))) return true;
  }
  return false;
}

void Masker::add(std::string_view name, std::string_view value) {
  add_name(name);
  if (trim(value).size() < kShortest) return;
  // Programs trim what they print.
  for (const std::string& spelling : spellings_of(trim(value))) {
    if (spelling.empty() || std::ranges::count(patterns_, spelling, &Pattern::text) > 0) continue;
    patterns_.push_back({spelling, mask_for(name)});
    if (is_distinctive(value)) distinctive_.push_back(patterns_.back());
  }
}

void Masker::add_name(std::string_view name) {
  if (!has(masks_, mask_for(name))) masks_.push_back(mask_for(name));
}

bool Masker::finds_any(std::string_view text, Scope scope) const {
  return std::ranges::any_of(patterns(scope), [&](const Pattern& pattern) {
    return text.size() >= pattern.text.size() && find(text, pattern.text) != kNone;
  });
}

size_t Masker::append_masked(std::string& out, std::string_view text, size_t until,
                             Scope scope) const {
  std::vector<size_t> next;
  next.reserve(patterns(scope).size());
  for (const Pattern& pattern : patterns(scope)) next.push_back(find(text, pattern.text));
  size_t done = 0;
  while (!next.empty()) {
    const auto first = std::min_element(next.begin(), next.end());
    if (*first >= std::max(until, done)) break;
    const Pattern& pattern = patterns(scope)[first - next.begin()];
    // Secrets that overlap share one mask.
    if (*first >= done) out.append(text.substr(done, *first - done)).append(pattern.mask);
    const size_t end = *first + pattern.text.size();
    done = std::max(done, end);
    *first = find(text, pattern.text, end);
  }
  if (done < until) out.append(text.substr(done, until - done));
  return std::max(done, until);
}

std::string Masker::in_text(std::string_view text, Scope scope) const {
  std::string out;
  if (!text.empty()) append_masked(out, text, text.size(), scope);
  return out;
}

std::string Masker::for_terminal(std::string_view text) const {
  return in_text(printable_lines(text));
}

std::optional<std::string> Masker::in_json(std::string_view json, Scope scope,
                                           std::vector<json::View> spared) const {
  if (patterns(scope).empty()) return std::nullopt;
  std::string out;
  const char* copied = json.data();
  const auto mask = [&](std::string_view spelled, std::string_view text) {
    if (!finds_any(text, scope)) return;
    json::append_quoted(out.append(copied, spelled.data()), in_text(text, scope));
    copied = spelled.data() + spelled.size();
  };
  std::erase_if(spared, [](json::View value) { return !value; });
  std::ranges::sort(spared, {}, [](json::View value) { return value.raw().data(); });
  const char* start = json.data();
  for (const json::View value : spared) {
    for_each_scalar({start, value.raw().data()}, mask);
    start = value.raw().data() + value.raw().size();
  }
  for_each_scalar({start, json.data() + json.size()}, mask);
  if (out.empty()) return std::nullopt;
  out.append(copied, json.data() + json.size());
  return out;
}

std::string Masker::mask_in(std::string_view json) const {
  std::string found;
  if (masks_.empty()) return found;
  for_each_scalar(json, [&](std::string_view /*spelled*/, std::string_view text) {
    if (!found.empty() || find(text, kMaskPrefix) == kNone) return;
    for (const std::string& mask : masks_) {
      if (find(text, mask) != kNone) found = mask;
    }
  });
  return found;
}

size_t Masker::undecided_end(std::string_view text, Scope scope) const {
  size_t start = text.size();
  for (const Pattern& pattern : patterns(scope)) {
    const size_t earliest = text.size() - std::min(text.size(), pattern.text.size() - 1);
    for (size_t at = earliest; at < start; ++at) {
      if (pattern.text.starts_with(text.substr(at))) start = at;
    }
  }
  return start;
}

std::string Masker::Stream::pass(std::string_view piece) {
  if (masker_.patterns(scope_).empty()) return std::string(piece);
  held_ += piece;
  std::string out;
  const size_t decided = piece.empty() ? held_.size() : masker_.undecided_end(held_, scope_);
  held_.erase(0, masker_.append_masked(out, held_, decided, scope_));
  return out;
}

}  // namespace box
