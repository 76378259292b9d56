#include "base/masker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/json_string.hpp"

namespace box {
namespace {

constexpr size_t kNone = std::string_view::npos;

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

Words spellings_of(std::string_view value) {
  const std::string plain = escaped(value);
  const std::string ascii = ascii_only(plain);  // Python
  std::string html = plain;                     // Go
  for (const char c : {'<', '>', '&'}) html = replace_all(html, {&c, 1}, json::unicode_escape(c));
  return {std::string(value), plain,         ascii, html, replace_all(ascii, "/", "\\/") /* PHP */,
          escaped(plain),     escaped(ascii)};
}

}  // namespace

void Masker::add(std::string_view name, std::string_view value) {
  const std::string label = fmt::format("[secret:{}]", name);
  // Programs trim what they print.
  for (std::string& spelling : spellings_of(trim(value))) {
    const auto same = [&](const Pattern& pattern) { return pattern.text == spelling; };
    if (!spelling.empty() && std::none_of(patterns_.begin(), patterns_.end(), same)) {
      patterns_.push_back({std::move(spelling), label});
    }
  }
}

bool Masker::finds_any(std::string_view text) const {
  return std::any_of(patterns_.begin(), patterns_.end(), [&](const Pattern& pattern) {
    return text.size() >= pattern.text.size() && find(text, pattern.text) != kNone;
  });
}

size_t Masker::append_masked(std::string& out, std::string_view text, size_t until) const {
  std::vector<size_t> next;
  next.reserve(patterns_.size());
  for (const Pattern& pattern : patterns_) next.push_back(find(text, pattern.text));
  size_t done = 0;
  while (!next.empty()) {
    const auto first = std::min_element(next.begin(), next.end());
    if (*first >= std::max(until, done)) break;
    const Pattern& pattern = patterns_[first - next.begin()];
    // Secrets that overlap share one label.
    if (*first >= done) out.append(text.substr(done, *first - done)).append(pattern.label);
    const size_t end = *first + pattern.text.size();
    done = std::max(done, end);
    *first = find(text, pattern.text, end);
  }
  if (done < until) out.append(text.substr(done, until - done));
  return std::max(done, until);
}

std::string Masker::in_text(std::string_view text) const {
  std::string out;
  if (!text.empty()) append_masked(out, text, text.size());
  return out;
}

std::optional<std::string> Masker::in_json(std::string_view json, json::View spared) const {
  if (empty()) return std::nullopt;
  std::string out;
  std::string decoded;
  size_t copied = 0;
  for (size_t at = 0; (at = json.find_first_of("\"-0123456789", at)) != kNone;) {
    const std::string_view rest = json.substr(at);
    const bool quoted = rest.front() == '"';
    const size_t size = quoted ? json::string_size(rest)
                               : std::min(rest.size(), rest.find_first_not_of("+-.0123456789eE"));
    std::string_view text = quoted ? rest.substr(1, size - 2) : rest.substr(0, size);
    if (contains(text, "\\")) {
      decoded.clear();
      json::append_decoded(decoded, text);
      text = decoded;
    }
    if (rest.data() != spared.raw().data() && finds_any(text)) {
      out.append(json.substr(copied, at - copied));
      json::append_quoted(out, in_text(text));
      copied = at + size;
    }
    at += size;
  }
  if (copied == 0) return std::nullopt;
  out.append(json.substr(copied));
  return out;
}

size_t Masker::undecided_end(std::string_view text) const {
  size_t start = text.size();
  for (const Pattern& pattern : patterns_) {
    const size_t earliest = text.size() - std::min(text.size(), pattern.text.size() - 1);
    for (size_t at = earliest; at < start; ++at) {
      if (pattern.text.starts_with(text.substr(at))) start = at;
    }
  }
  return start;
}

std::string Masker::Stream::pass(std::string_view piece) {
  if (masker_.empty()) return std::string(piece);
  held_ += piece;
  std::string out;
  held_.erase(0, masker_.append_masked(
                     out, held_, piece.empty() ? held_.size() : masker_.undecided_end(held_)));
  return out;
}

}  // namespace box
