#include "proxy/gate/keys/replacer.hpp"

#include <algorithm>
#include <cstring>

namespace box::proxy {
namespace {

// Returns the text's size if the part is not in it. std::string::find is many times slower on text
// that often has the part's first letter.
size_t offset_of(std::string_view part, std::string_view text, size_t from) {
  const void* found = ::memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : text.size();
}

}  // namespace

void Replacer::add(std::string from, std::string to) {
  if (std::ranges::count(pairs_, from, &Pair::from) > 0) return;
  // A key has the punctuation of its placeholder, so this set tells the box nothing.
  constexpr std::string_view kBase64 =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
  for (const unsigned char c : from + std::string(kBase64)) alphabet_.set(c);
  const auto is_shorter = [&](const Pair& pair) { return pair.from.size() < from.size(); };
  const auto place = std::ranges::find_if(pairs_, is_shorter);
  pairs_.insert(place, {std::move(from), std::move(to)});
}

bool Replacer::finds_any(std::string_view text) const {
  return !text.empty() && std::ranges::any_of(pairs_, [&](const Pair& pair) {
    return offset_of(pair.from, text, 0) < text.size();
  });
}

std::string Replacer::replaced(std::string text) const {
  replace_before(text, text.size());
  return text;
}

size_t Replacer::replace_before(std::string& text, size_t limit) const {
  std::vector<size_t> next;
  next.reserve(pairs_.size());
  for (const Pair& pair : pairs_) next.push_back(offset_of(pair.from, text, 0));
  for (size_t end = 0;;) {
    const auto first = std::ranges::min_element(next);
    if (first == next.end() || *first >= limit) return std::max(end, limit);
    const std::string& to = pairs_[first - next.begin()].to;
    text.replace(*first, to.size(), to);
    end = *first + to.size();
    for (size_t at = 0; at < next.size(); ++at) {
      if (next[at] < end) next[at] = offset_of(pairs_[at].from, text, end);
    }
  }
}

std::string Replacer::Stream::pass(std::string_view piece, bool is_last) {
  std::string text = std::move(held_.append(piece));
  size_t limit = text.size();
  const size_t longest = is_last || replacer_.empty() ? 0 : replacer_.pairs_[0].from.size();
  while (limit > 0 && text.size() - limit + 1 < longest &&
         replacer_.alphabet_[static_cast<unsigned char>(text[limit - 1])])
    --limit;
  const size_t end = replacer_.replace_before(text, limit);
  held_ = text.substr(end);
  text.resize(end);
  return text;
}

}  // namespace box::proxy
