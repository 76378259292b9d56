#pragma once

#include <string>
#include <string_view>

#include "base/os/files.hpp"
#include "base/text/syntax_tree.hpp"

namespace box::clients {

using syntax::Syntax;
using syntax::Value;

// Edits the text of a client's config file, in JSON5 or TOML. Each change leaves every other byte
// as it is, and throws a UsageError if the file is too oddly written for that. A `key_path` is the
// keys that lead from the root to a map. To change many entries, use EntryEdits.
class ClientFile {
 public:
  // Throws a UsageError that names the file and the line if the text can't be parsed.
  ClientFile(std::string text, const Path& file);

  const std::string& text() const { return text_; }
  Path path() const { return origin_; }
  Syntax syntax() const { return syntax_; }
  const Value& root() const { return root_; }
  // Returns null if there is no such value.
  const Value* find(const Strings& key_path) const;
  // Returns a member's value as it is written in the file, or "" if there is no such member.
  std::string serialized(const Strings& key_path, const std::string& key) const;

  // Sets a member, or removes it if `serialized` is empty. A new one goes after `sibling`, or last.
  void set(const Strings& key_path, const std::string& key, const std::string& serialized,
           const std::string& sibling = "");
  // Sets a list of strings. The list keeps its comments, its layout and any unchanged last items.
  void set_strings(const Strings& key_path, const std::string& key, const Strings& words,
                   const std::string& sibling);
  // Removes a member, even if it is a TOML table, which set() leaves alone.
  void erase(const Strings& key_path, const std::string& key);
  // Gives a member another key. Both keys must be plain words.
  void rename(const Strings& key_path, const std::string& key, const std::string& new_key);

 private:
  void insert(const Value& map, const Value* sibling, const std::string& member);
  void remove(const Value& map, const Value& member);
  std::string gap_before(size_t at) const;
  void splice(size_t begin, size_t end, std::string_view bytes);
  void reread() { root_ = parse_config(text_, syntax_, origin_); }

  std::string text_;
  std::string origin_;
  Syntax syntax_;
  Value root_;
};

// These two return a value that is valid in both JSON and TOML.
std::string serialize_string(const std::string& text);
std::string serialize_strings(const Strings& words);
// Returns a key together with its serialized value.
std::string serialize_member(Syntax syntax, const std::string& key, const std::string& serialized);

}  // namespace box::clients
