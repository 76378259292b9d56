#include "base/json/edit.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/json/string.hpp"

namespace box::json {
namespace {

// Deeper levels line up with this one, so that the text stays in proportion to the value.
constexpr size_t kDeepestIndent = 40;

// Writes a value with its keys in order. It finds each container's end once, in advance, so that
// deep nesting does not multiply the work.
class SortedWriter {
 public:
  SortedWriter(View root, bool indents) : text_(root.raw()), indents_(indents) {
    find_containers();
    write(root, 0);
  }

  std::string take() { return std::move(out_); }

 private:
  // Offsets into the text. A message is at most 1 GiB.
  struct Span {
    uint32_t start = 0;
    uint32_t end = 0;
  };
  struct Member {
    std::string key;  // As it is to be written.
    View value;
  };

  void find_containers() {
    std::vector<size_t> open;
    for (size_t at = 0; at < text_.size();) {
      const char c = text_[at];
      if (c == '{' || c == '[') {
        open.push_back(containers_.size());
        containers_.push_back({static_cast<uint32_t>(at), static_cast<uint32_t>(text_.size())});
      } else if ((c == '}' || c == ']') && !open.empty()) {
        containers_[open.back()].end = static_cast<uint32_t>(at + 1);
        open.pop_back();
      }
      at += c == '"' ? string_size(text_.substr(at)) : 1;
    }
  }

  // Removes the next value from `rest`. Returns no value at the end of its container.
  View take_next(std::string_view& rest) const {
    rest.remove_prefix(std::min(rest.find_first_not_of(",: \t\r\n"), rest.size()));
    View value(rest);
    if (value.is_object() || value.is_array()) {
      const auto span =
          std::ranges::lower_bound(containers_, rest.data() - text_.data(), {}, &Span::start);
      value = View(text_.substr(span->start, span->end - span->start));
    } else {
      value = first_value(rest);
    }
    rest.remove_prefix(value.raw().size());
    return value;
  }

  void write(View value, size_t depth) {
    if (value.is_string()) {
      append_quoted(out_, value.text());
    } else if (!value.is_object() && !value.is_array()) {
      out_ += value.raw();
    } else {
      out_ += value.raw().front();
      const size_t empty_size = out_.size();
      const std::string_view inside = value.raw().substr(1);
      value.is_object() ? write_members(inside, depth + 1) : write_elements(inside, depth + 1);
      if (out_.size() > empty_size) start_line(depth);
      out_ += value.raw().back();
    }
  }

  void write_elements(std::string_view rest, size_t depth) {
    for (bool first = true; const View element = take_next(rest); first = false) {
      if (!first) out_ += ',';
      start_line(depth);
      write(element, depth);
    }
  }

  void write_members(std::string_view rest, size_t depth) {
    std::vector<Member> members;
    while (const View key = take_next(rest))
      members.push_back({quote(key.text()), take_next(rest)});
    // Repeated keys keep their order, since it decides which of them a reader takes.
    std::ranges::stable_sort(members, {}, &Member::key);
    for (const Member& member : members) {
      if (&member != members.data()) out_ += ',';
      start_line(depth);
      out_.append(member.key).append(indents_ ? ": " : ":");
      write(member.value, depth);
    }
  }

  void start_line(size_t depth) {
    if (indents_) out_.append(1, '\n').append(2 * std::min(depth, kDeepestIndent), ' ');
  }

  std::string_view text_;
  bool indents_;
  std::vector<Span> containers_;  // In the order in which they open.
  std::string out_;
};

}  // namespace

std::string canonical(View value) {
  return SortedWriter(value, false).take();
}

std::string indented(View value) {
  return SortedWriter(value, true).take();
}

std::string with_members(std::string_view document, View object,
                         const std::function<bool(std::string_view key)>& drops,
                         std::string_view added) {
  const size_t start = object.raw().data() - document.data();
  std::string edited(document.substr(0, start + 1));
  const auto add = [&](std::string_view member) {
    if (edited.size() > start + 1) edited += ',';
    edited += member;
  };
  for (const auto& [key, value] : object.items()) {
    if (!drops(key.text())) add({key.raw().data(), value.raw().data() + value.raw().size()});
  }
  if (!added.empty()) add(added);
  return edited.append(document.substr(start + object.raw().size() - 1));
}

std::string with_value(std::string_view document, View old, std::string_view value) {
  const size_t start = old.raw().data() - document.data();
  std::string edited;
  edited.reserve(document.size() + value.size());
  edited.append(document.substr(0, start)).append(value);
  edited.append(document.substr(start + old.raw().size()));
  return edited;
}

}  // namespace box::json
