#include "base/text/syntax_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.hpp"

namespace box::syntax {
namespace {

constexpr size_t kMaxDepth = 128;
constexpr size_t kMaxValues = 1'000'000;
// Each key of a TOML table is held against the others.
constexpr size_t kMaxTableKeys = 10'000;

Value new_table() {
  return {.kind = Value::Kind::map, .is_table = true};
}

// Parses one file. The values of JSON5 and of TOML differ only in their details.
class ConfigParser {
 public:
  ConfigParser(std::string_view text, Syntax syntax, const std::string& origin)
      : text_(text), toml_(syntax == Syntax::toml), origin_(origin) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
      fail("this is UTF-16; save it as UTF-8");
    take(kByteOrderMark);
  }

  Value parse() {
    if (toml_) return parse_toml();
    skip();
    if (at_end()) return {.kind = Value::Kind::map};
    Value root = value(0);
    skip();
    if (!at_end()) fail("it goes on after its end");
    return root;
  }

 private:
  std::string_view rest() const { return text_.substr(at_); }
  bool at_end() const { return at_ == text_.size(); }
  bool at_quote() const { return rest().starts_with('"') || rest().starts_with('\''); }

  [[noreturn]] void fail(std::string_view problem) const {
    const std::string_view before = text_.substr(0, at_);
    throw UsageError(fmt::format("{}:{}: this is not valid {}: {}", origin_,
                                 1 + std::count(before.begin(), before.end(), '\n'),
                                 toml_ ? "TOML" : "JSON", problem));
  }

  // Skips blanks and comments, and line ends too unless `within_line`.
  void skip(bool within_line = false) {
    for (;;) {
      if (take(" ") || take("\t") || (!toml_ && take("\xC2\xA0"))) continue;
      if (!within_line && (take("\n") || take("\r"))) continue;
      if (take(toml_ ? "#" : "//")) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else if (!toml_ && take("/*")) {
        if (!contains(rest(), "*/")) fail("a comment is never closed");
        at_ = text_.find("*/", at_) + 2;
      } else {
        return;
      }
    }
  }

  bool take(std::string_view token) {
    if (!rest().starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("'{}' is missing{}", token, at_end() ? " at the end" : ""));
  }

  void count(size_t depth) {
    if (depth > kMaxDepth || ++values_ > kMaxValues)
      fail(fmt::format("it is past the limit of {} levels or {} values", kMaxDepth, kMaxValues));
  }

  Value value(size_t depth) {
    count(depth);
    Value read{.begin = at_};
    if (take("{")) {
      read.kind = Value::Kind::map;
      items(read, "}", depth);
    } else if (take("[")) {
      read.kind = Value::Kind::list;
      items(read, "]", depth);
    } else if (at_quote()) {
      read.kind = Value::Kind::text;
      read.text = quoted();
    } else {
      read.text = word();
    }
    read.end = at_;
    return read;
  }

  void items(Value& container, std::string_view close, size_t depth) {
    for (skip(); !take(close); skip()) {
      if (at_end()) expect(close);
      Value& item = container.kind == Value::Kind::map
                        ? member(container, depth)
                        : container.children.emplace_back(value(depth + 1));
      skip();
      if (rest().starts_with(close) || at_end()) continue;
      item.comma = at_;
      expect(",");
    }
  }

  // Reads a key and its value into the map.
  Value& member(Value& map, size_t depth) {
    Value named;
    Value& owner = path(map, named, depth);
    if (toml_ && owner.find(named.key) != nullptr) fail("a key is given twice");
    expect(toml_ ? "=" : ":");
    skip(toml_);
    Value& added = owner.children.emplace_back(value(depth + 1));
    added.key = std::move(named.key);
    added.key_begin = named.key_begin;
    return added;
  }

  // Reads a key into `last`. Returns the table that holds it, which differs for a dotted TOML key.
  Value& path(Value& table, Value& last, size_t depth) {
    for (Value* owner = &table;; count(++depth)) {
      last.key_begin = at_;
      last.key = key();
      skip(toml_);
      if (toml_ && owner->children.size() >= kMaxTableKeys)
        fail(fmt::format("a table is past the limit of {} keys", kMaxTableKeys));
      if (!toml_ || !take(".")) return *owner;
      skip(true);
      const Value* found = owner->find(last.key);
      owner = found != nullptr ? &owner->children[found - owner->children.data()]
                               : &owner->children.emplace_back(Value{
                                     .kind = Value::Kind::map, .is_table = true, .key = last.key});
      if (owner->kind == Value::Kind::list && owner->is_table) owner = &owner->children.back();
      if (!owner->is_table) fail("a key is given twice");
    }
  }

  std::string key() {
    if (at_quote()) return quoted();
    const size_t start = at_;
    while (!at_end() && (is_made_of(rest().substr(0, 1), toml_ ? "_-" : "_$") ||
                         (!toml_ && static_cast<unsigned char>(text_[at_]) > 0x7F)))
      ++at_;
    if (at_ == start) fail("a key is missing");
    return std::string(text_.substr(start, at_ - start));
  }

  std::string quoted() {
    const std::string three(3, text_[at_]);
    const bool is_long = toml_ && take(three);
    const std::string quote = is_long ? three : std::string(1, text_[at_++]);
    if (is_long && !take("\n")) take("\r\n");
    std::string text;
    // Up to two more quotes before the last three are part of the text.
    while (!rest().starts_with(quote) || (is_long && rest().starts_with(quote + quote[0]))) {
      if (at_end() || (!is_long && (text_[at_] == '\n' || text_[at_] == '\r')))
        fail("a string is never closed");
      if ((!toml_ || quote[0] == '"') && take("\\")) {
        escape(text);
      } else {
        text += text_[at_++];
      }
    }
    at_ += quote.size();
    return text;
  }

  void escape(std::string& text) {
    constexpr std::string_view kLetters = "bfnrtv\"'\\/";
    constexpr std::string_view kBytes = "\b\f\n\r\t\v\"'\\/";
    if (at_end()) return;
    if (const size_t letter = kLetters.find(text_[at_]); letter != std::string_view::npos) {
      text += kBytes[letter];
      ++at_;
    } else if (take("x")) {
      append_character(text, hex(2));
    } else if (take("u") || (toml_ && take("U"))) {
      char32_t character = hex(text_[at_ - 1] == 'u' ? 4 : 8);
      if (character >= 0xD800 && character <= 0xDBFF &&
          (rest().starts_with("\\ud") || rest().starts_with("\\uD")) && take("\\u"))
        character = 0x10000 + ((character - 0xD800) << 10U) + (hex(4) & 0x3FFU);
      const bool is_character = character <= 0x10FFFF && (character < 0xD800 || character > 0xDFFF);
      append_character(text, is_character ? character : kReplacementCharacter);
    } else if (toml_ && trim(rest().substr(0, 1)).empty()) {
      at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    } else if (toml_ || !(take("\r\n") || take("\n"))) {
      fail("a backslash in a string starts no escape; write it twice");
    }
  }

  char32_t hex(size_t digits) {
    const std::string_view spelled = rest().substr(0, digits);
    uint32_t number = 0;
    if (std::from_chars(spelled.data(), spelled.data() + spelled.size(), number, 16).ptr -
            spelled.data() !=
        static_cast<ptrdiff_t>(digits))
      fail("an escape lacks its hex digits");
    at_ += digits;
    return number;
  }

  // Reads a number, a date or a keyword. None is ever changed, so none is looked at closely.
  std::string word() {
    const size_t start = at_;
    const auto is_digit = [&](size_t at) {
      return at < text_.size() && text_[at] >= '0' && text_[at] <= '9';
    };
    while (!at_end() && (is_made_of(rest().substr(0, 1), toml_ ? "+-._:" : "+-.") ||
                         (toml_ && at_ == start + 10 && text_[at_] == ' ' && is_digit(at_ + 1))))
      ++at_;
    std::string read(text_.substr(start, at_ - start));
    const size_t digits = start + std::min(read.find_first_not_of("+-."), read.size());
    const bool is_keyword = has({"true", "false", "null", "Infinity", "NaN", "inf", "nan"},
                                text_.substr(digits, at_ - digits));
    if (!is_keyword && !is_digit(digits)) fail("a value is missing, or lacks its quotes");
    return read;
  }

  // Reads a header after its "[", and returns the table that the next lines fill.
  Value& open_table(Value& root) {
    const bool repeats = take("[");
    skip(true);
    Value named = new_table();
    Value& owner = path(root, named, 0);
    expect(repeats ? "]]" : "]");
    const Value::Kind kind = named.kind = repeats ? Value::Kind::list : Value::Kind::map;
    const Value* found = owner.find(named.key);
    Value* table = found != nullptr ? &owner.children[found - owner.children.data()]
                                    : &owner.children.emplace_back(std::move(named));
    if (!table->is_table || table->kind != kind || table->end != 0) fail("a table is given twice");
    if (repeats) table = &table->children.emplace_back(new_table());
    table->begin = table->end = at_;
    return *table;
  }

  Value parse_toml() {
    Value root = new_table();
    Value* table = &root;
    for (skip(); !at_end(); skip()) {
      if (take("[")) {
        table = &open_table(root);
      } else {
        member(*table, 0);
      }
      skip(true);
      if (!at_end() && !take("\n") && !take("\r")) fail("a line goes on after its value");
    }
    return root;
  }

  std::string_view text_;
  bool toml_;
  const std::string& origin_;
  size_t at_ = 0;
  size_t values_ = 0;
};

}  // namespace

const Value* Value::find(std::string_view wanted) const {
  if (kind != Kind::map) return nullptr;
  const auto found = std::find_if(children.rbegin(), children.rend(),
                                  [&](const Value& member) { return member.key == wanted; });
  return found != children.rend() ? &*found : nullptr;
}

std::string Value::text_at(std::string_view wanted) const {
  const Value* member = find(wanted);
  return member != nullptr ? member->text : "";
}

Value parse_config(std::string_view text, Syntax syntax, const std::string& origin) {
  return ConfigParser(text, syntax, origin).parse();
}

}  // namespace box::syntax
