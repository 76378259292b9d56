#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text/text.hpp"

namespace box::yaml {

struct PlacedError : UsageError {
  using UsageError::UsageError;
};

// A value in a file that people write. A wrong shape throws a UsageError with file and line.
class Node {
 public:
  // `origin` names the file in errors. An empty document is null.
  static Node parse(std::string_view text, const std::string& origin);

  // Whether the key that was looked up is there; its value may still be null.
  bool present() const { return kind_ != Kind::absent; }
  bool is_null() const { return kind_ == Kind::null; }
  bool is_map() const { return kind_ == Kind::map; }
  // Whether it is there and not null.
  explicit operator bool() const { return present() && !is_null(); }

  bool is_list() const { return kind_ == Kind::list; }
  // Whether it is a single value that was written without quotes.
  bool is_bare() const { return is_bare_; }
  const std::string& key() const { return key_; }
  const std::string& text() const;
  std::string text_or(std::string_view fallback) const;
  bool flag() const;
  // Which of these its text is.
  size_t one_of(const Strings& choices) const;
  // A list of texts; a single text is a list of one, and no value an empty list. Refuses an item
  // in curly quotes, or one whose '-' is misplaced.
  Strings texts() const;
  const std::vector<Node>& members() const;
  const std::vector<Node>& items() const;
  const Node& operator[](std::string_view key) const;

  // Refuses any other key, naming the nearest.
  void allow_only(const Strings& keys) const;

  // A copy in which each single value, however deep, has the text that `change` gives for it.
  Node with_texts(const std::function<std::string(const Node&)>& change) const;

  // Runs the action, and puts this place before a UsageError of its that has none.
  template <typename Action>
  auto checked(const Action& action) const {
    try {
      return action();
    } catch (const PlacedError&) {
      throw;
    } catch (const UsageError& error) {
      fail(error.what());
    }
  }

  // "file:line"
  std::string place() const;
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  friend class Builder;
  enum class Kind { absent, null, text, list, map };

  const std::string& item_text() const;
  [[noreturn]] void fail_to_be(std::string_view shape) const;

  Kind kind_ = Kind::absent;
  std::shared_ptr<const std::string> origin_;
  int line_ = 0;
  bool is_bare_ = false;
  bool has_stray_dash_ = false;  // One of its lines starts with a '-' that is part of the text.
  std::string key_;
  std::string text_;
  std::vector<Node> children_;
};

}  // namespace box::yaml
