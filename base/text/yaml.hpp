#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text/text.hpp"

namespace box::yaml {

// This is a UsageError whose text already begins with a file and a line.
struct PlacedError : UsageError {
  using UsageError::UsageError;
};

// Holds one value of a YAML file that people write. An accessor throws a PlacedError if the value
// does not have the shape that it asks for.
class Node {
 public:
  // `origin` names the file in errors. An empty document is null.
  static Node parse(std::string_view text, const std::string& origin);

  // Returns true if the key that was looked up is there, even with a null value.
  bool present() const { return kind_ != Kind::absent; }
  bool is_null() const { return kind_ == Kind::null; }
  bool is_map() const { return kind_ == Kind::map; }
  // A node tests as true if it is there and not null.
  explicit operator bool() const { return present() && !is_null(); }

  bool is_list() const { return kind_ == Kind::list; }
  // Returns true for a single value that was written without quotes.
  bool is_bare() const { return is_bare_; }
  const std::string& key() const { return key_; }
  const std::string& text() const;
  std::string text_or(std::string_view fallback) const;
  bool flag() const;
  // Returns the index of the node's text among the choices.
  size_t one_of(const Strings& choices) const;
  // Returns a list's texts. A single text counts as a list of one, and no value as an empty list.
  // This refuses an item in curly quotes, or one whose '-' is misplaced.
  Strings texts() const;
  const std::vector<Node>& members() const;
  const std::vector<Node>& items() const;
  const Node& operator[](std::string_view key) const;

  // Refuses a map that has any other key, and suggests the nearest of these.
  void allow_only(const Strings& keys) const;

  // Returns a copy in which each single value, however deep, has the text that `change` gives it.
  Node with_texts(const std::function<std::string(const Node&)>& change) const;

  // Runs the action. If that throws a UsageError with no place, this adds the node's place to it.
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

  // Returns "file:line".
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
