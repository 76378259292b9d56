#include "base/json/scanner.hpp"

#include <simdjson.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/json/string.hpp"

namespace box::json {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(kPadding >= simdjson::SIMDJSON_PADDING);

// Working memory is several times a document's size, so it is given back after a larger one.
constexpr size_t kKeptCapacity = size_t{2} << 20;

// Up to this many are compared in pairs, which beats sorting them.
constexpr size_t kFewKeys = 12;

bool is_number(std::string_view token) {
  const auto take = [&](std::string_view any) {
    const bool found =
        !token.empty() && (token.front() == any.front() || token.front() == any.back());
    if (found) token.remove_prefix(1);
    return found;
  };
  const auto take_digits = [&] {
    const size_t before = token.size();
    while (!token.empty() && token.front() >= '0' && token.front() <= '9') token.remove_prefix(1);
    return token.size() < before;
  };
  take("-");
  if (!take("0") && !take_digits()) return false;
  if (take(".") && !take_digits()) return false;
  if (take("eE")) {
    take("+-");
    if (!take_digits()) return false;
  }
  return token.empty();
}

// The decoded keys of the objects being read. Eight bytes a key keeps the worst case small.
class KeyStack {
 public:
  void reset(std::string_view document) {
    document_ = document;
    keys_.clear();
    decoded_.clear();
    // Room for the most that can come, so that nothing moves. Untouched pages cost nothing.
    keys_.reserve(document.size() / 5 + 1);
    if (decoded_.capacity() < document.size()) decoded_.reserve(document.size());
  }

  size_t size() const { return keys_.size(); }

  std::string_view push(std::string_view spelled, bool escaped) {
    size_t offset = spelled.data() - document_.data();
    size_t size = spelled.size();
    if (escaped) {
      const size_t start = decoded_.size();
      append_decoded(decoded_, spelled);
      offset = document_.size() + start;
      size = decoded_.size() - start;
    }
    keys_.push_back({static_cast<uint32_t>(offset), static_cast<uint32_t>(size)});
    return text(keys_.back());
  }

  // Removes the keys from `first` on, and says whether two were the same.
  bool pop_finding_repeat(size_t first) {
    const auto begin = keys_.begin() + static_cast<ptrdiff_t>(first);
    const auto same = [&](Key a, Key b) { return a.size == b.size && text(a) == text(b); };
    bool repeated = false;
    if (keys_.size() - first <= kFewKeys) {
      for (auto key = begin; key != keys_.end(); ++key) {
        for (auto other = begin; other != key; ++other) repeated = repeated || same(*key, *other);
      }
    } else {
      std::sort(begin, keys_.end(), [&](Key a, Key b) { return text(a) < text(b); });
      repeated = std::adjacent_find(begin, keys_.end(), same) != keys_.end();
    }
    keys_.erase(begin, keys_.end());
    return repeated;
  }

 private:
  struct Key {
    uint32_t offset;  // Into the document or, past its end, into `decoded_`.
    uint32_t size;
  };

  std::string_view text(Key key) const {
    if (key.offset < document_.size()) return document_.substr(key.offset, key.size);
    return std::string_view(decoded_).substr(key.offset - document_.size(), key.size);
  }

  std::string_view document_;
  std::vector<Key> keys_;
  std::string decoded_;
};

}  // namespace

class Scanner::Walker {
 public:
  explicit Walker(size_t unique_depth) : unique_depth_(unique_depth) {}

  size_t unique_depth() const { return unique_depth_; }

  ScanResult scan(std::string_view text, Visitor* visitor) {
    text_ = text;
    visitor_ = text.starts_with('{') ? visitor : nullptr;
    repeated_ = too_deep_ = false;
    has_escapes_ = contains(text, "\\");
    keys_.reset(text);
    if (!walk_document()) return too_deep_ ? ScanResult::too_deep : ScanResult::malformed;
    return repeated_ ? ScanResult::repeated_key : ScanResult::valid;
  }

 private:
  bool walk_document() {
    if (!text_.starts_with('{') && !text_.starts_with('[')) return false;
    const size_t capacity = text_.size() + kPadding;
    const simdjson::error_code error =
        parser_.iterate(text_.data(), text_.size(), capacity).get(document_);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error != simdjson::SUCCESS) return false;
    const bool walked = text_.starts_with('{') ? walk_object(document_.get_object(), 1)
                                               : walk_array(document_.get_array(), 1);
    return walked && next_token() == text_.end();
  }

  const char* next_token() {
    const char* location = nullptr;
    return document_.current_location().get(location) == 0 ? location : text_.end();
  }

  bool walk_object(simdjson::simdjson_result<ondemand::object> opened, size_t depth) {
    ondemand::object object;
    if (std::move(opened).get(object) != 0) return false;
    const bool visited = visitor_ != nullptr && depth <= 2;
    const bool keyed = visited || depth <= unique_depth_;
    const size_t first_key = keys_.size();
    for (auto next : object) {
      ondemand::field field;
      if (std::move(next).get(field) != 0) return false;
      // The value's token follows the key's closing quote and a colon.
      const char* key_end = field.value().raw_json_token().data();
      if (key_end >= text_.end() || key_end <= field.key().raw()) return false;
      while (*--key_end != '"') {
      }
      std::string_view key(field.key().raw(), key_end);
      const bool escaped = has_escapes_ && contains(key, "\\");
      if (escaped && !has_valid_escapes(key)) return false;
      if (keyed) key = keys_.push(key, escaped);
      if (depth == 1) outer_key_ = key;
      const View value = walk_value(field.value(), depth);
      if (!value) return false;
      if (visited && depth == 1) visitor_->member(key, value);
      if (visited && depth == 2) visitor_->inner_member(outer_key_, key, value);
    }
    if (keyed && keys_.pop_finding_repeat(first_key) && depth <= unique_depth_) repeated_ = true;
    return true;
  }

  bool walk_array(simdjson::simdjson_result<ondemand::array> opened, size_t depth) {
    ondemand::array array;
    if (std::move(opened).get(array) != 0) return false;
    for (auto next : array) {
      ondemand::value element;
      if (std::move(next).get(element) != 0 || !walk_value(element, depth)) return false;
    }
    return true;
  }

  // No value if it is malformed. `depth` is that of its container.
  View walk_value(ondemand::value& value, size_t depth) {
    const std::string_view spaced = value.raw_json_token();
    if (spaced.data() >= text_.end() || spaced.size() > text_.size()) return {};
    const View token(trim(spaced));
    if (token.is_string()) {
      // Left unread, a string with a colon after it would be skipped as if it were a key.
      const bool read = value.get_raw_json_string().error() == 0;
      return read && (!has_escapes_ || has_valid_escapes(token.raw())) ? token : View();
    }
    if (!token.is_object() && !token.is_array()) {
      const bool literal = token.is_true() || token.is_null() || token.raw() == "false";
      return literal || is_number(token.raw()) ? token : View();
    }
    if (depth == kMaxDepth) {
      too_deep_ = true;
      return {};
    }
    const bool walked = token.is_object() ? walk_object(value.get_object(), depth + 1)
                                          : walk_array(value.get_array(), depth + 1);
    return walked ? View(trim({token.raw().data(), next_token()})) : View();
  }

  size_t unique_depth_;
  ondemand::parser parser_;
  ondemand::document document_;
  KeyStack keys_;
  std::string_view text_;
  std::string_view outer_key_;
  Visitor* visitor_ = nullptr;
  bool has_escapes_ = false;
  bool repeated_ = false;
  bool too_deep_ = false;
};

PaddedString::PaddedString(std::string_view text) {
  bytes_.reserve(text.size() + kPadding);
  bytes_.append(text).append(kPadding, ' ');
}

Scanner::Scanner(size_t unique_depth) : walker_(std::make_unique<Walker>(unique_depth)) {}

Scanner::~Scanner() = default;

ScanResult Scanner::scan(Padded document, Visitor* visitor) {
  const ScanResult result = walker_->scan(trim(document.text), visitor);
  if (document.text.size() > kKeptCapacity) {
    walker_ = std::make_unique<Walker>(walker_->unique_depth());
  }
  return result;
}

View parse(std::string_view text) {
  const bool valid = Scanner(0).scan(PaddedString(text).view()) == ScanResult::valid;
  return valid ? View(trim(text)) : View();
}

}  // namespace box::json
