#pragma once

#include <map>
#include <optional>

#include "base/os/files.hpp"
#include "base/text/syntax_tree.hpp"

namespace box::clients {

using syntax::Syntax;
using syntax::Value;
using Variables = std::map<std::string, std::string>;

// How a client starts one server.
struct ClientEntry {
  std::string name;
  Strings place;  // The keys that lead to the map with its command.
  std::string command_key = "command";
  std::string command;
  Strings args;
  Variables env;
  Strings forwarded;    // Variables that the client takes from its own environment.
  std::string folder;   // Where the client starts it, if the file says.
  std::string problem;  // Why it can't be read as a local command.
};

// A client's config file. Each change leaves every other byte as it is, and throws a UsageError if
// the file is too oddly written for that. To change many entries, use EntryEdits.
class ClientFile {
 public:
  // Throws a UsageError that names file and line.
  ClientFile(std::string text, const Path& file);

  const std::string& text() const { return text_; }
  Path path() const { return origin_; }
  Syntax syntax() const { return syntax_; }
  const Value& root() const { return root_; }
  // From wherever any client keeps them.
  std::vector<ClientEntry> entries() const;

  // As it stands in the file; empty if it is not there.
  std::string spelling(const Strings& place, const std::string& key) const;
  // An empty spelling removes the member. A new one goes last, or after `sibling`.
  void set(const Strings& place, const std::string& key, const std::string& spelling,
           const std::string& sibling = "");
  // Keeps the list's comments and layout, and the words that it still ends in.
  void set_words(const Strings& place, const std::string& key, const Strings& words,
                 const std::string& sibling);
  void add_variable(const Strings& place, const std::string& name, const std::string& value,
                    const std::string& sibling);
  bool has_members(const Strings& place) const;

 private:
  const Value* find(const Strings& place) const;
  void insert(const Value& map, const Value* sibling, const std::string& member);
  void remove(const Value& map, const Value& member);
  std::string gap_before(size_t at) const;
  void splice(size_t begin, size_t end, std::string_view bytes);
  void reread();

  std::string text_;
  std::string origin_;
  Syntax syntax_;
  Value root_;
};

// These suit JSON and TOML alike.
std::string serialize_string(const std::string& text);
std::string serialize_strings(const Strings& words);
// A key and its value.
std::string serialize_member(Syntax syntax, const std::string& key, const std::string& spelling);

}  // namespace box::clients
