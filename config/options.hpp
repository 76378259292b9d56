#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::config {

// The limit on a sandbox's name, which its id extends with digits.
inline constexpr size_t kLongestName = 48;

// Describes one command-line option. Options are equal if their names are.
struct Option {
  enum class Use { once, repeated };

  // The kind of value that the option takes.
  enum class Kind {
    text,
    choice,      // One of `choices`.
    path,        // A file or folder on the host.
    program,     // One of `choices`, or a path with a slash in it.
    policy,      // A built-in policy's name, or a path.
    mount,       // SRC:DST[:rw], where SRC is a path.
    variable,    // KEY[=VALUE].
    secret,      // KEY[=SOURCE], where SOURCE may name a path.
    allow_list,  // Patterns. A later list replaces an earlier one, and an empty one allows nothing.
  };

  // Says when a project file needs --trust to set the option.
  struct Trust {
    enum class Needed { yes, no, by_value };

    Needed needed = Needed::yes;
    std::string_view risk;    // The user is told this. "{}" stands for the value.
    std::string_view except;  // These values, with spaces between them, need no trust.
  };

  bool operator==(const Option& other) const { return name == other.name; }
  std::string flag() const { return "--" + std::string(name); }
  bool is_switch() const { return value.empty(); }
  bool names_variable() const { return kind == Kind::variable || kind == Kind::secret; }
  // Returns the value with any path in it made absolute, starting from `folder` if that is given.
  std::string anchored(const std::string& typed, const Path& folder = {}) const;

  std::string_view name;
  std::string_view value;  // Help calls the value this. It is empty for a switch.
  std::string_view help;
  Use use = Use::once;
  char letter = 0;
  Kind kind = Kind::text;
  std::string_view choices;  // These have spaces between them.
  Trust trust;
};

using OptionTable = std::vector<Option>;

// Returns the name of each row in a table, such as that of the options, commands or clients.
Strings names_in(const auto& table) {
  return strings_of(table, [](const auto& row) { return row.name; });
}

// Returns the table's row with this name, or throws a UsageError that starts with `problem` and
// suggests a name.
const auto& find_named(const auto& table, std::string_view name, const std::string& problem) {
  for (const auto& row : table) {
    if (row.name == name) return row;
  }
  throw UsageError(problem + " '" + std::string(name) + "'; " + suggest(name, names_in(table)));
}

// Holds the values that were given for some options, as typed and in order.
class Options {
 public:
  struct Given {
    Option option;
    std::string value;
    std::string place;        // This is "file:line", or empty for the command line.
    bool is_default = false;  // It comes from the defaults in the user's settings.
  };

  // A switch needs no value.
  void add(const Option& option, std::string value = "true", std::string place = "");
  void remove(const Option& option);
  void mark_as_defaults();
  // Removes the option's values that are the user's defaults.
  void remove_defaults(const Option& option);
  // Adds all of `others` after these.
  void append(const Options& others);
  // Puts `others` on top. They replace a single value, an allow list, and a variable of the same
  // name. Other lists add up.
  void overlay(const Options& others);

  bool has(const Option& option) const { return !all(option).empty(); }
  Strings all(const Option& option) const;
  // Returns the values that are not the user's defaults.
  Strings own(const Option& option) const;
  const std::vector<Given>& given() const { return given_; }
  // Returns the last value that was given.
  std::optional<std::string> one(const Option& option) const;
  // Returns the value as an absolute path. Throws a UsageError if it can't be one.
  std::optional<Path> path(const Option& option) const;
  // Returns the value's index among the option's choices, or 0 if none was given. Throws a
  // UsageError for any other value.
  size_t choice(const Option& option) const;
  // Returns a copy that holds only these options.
  Options only(const OptionTable& wanted) const;

  // Returns the reason why a command line can't hold these, if there is one.
  std::optional<std::string> problem() const;
  // Returns these as arguments, with each value unchanged.
  Strings as_typed() const;
  // Returns these as arguments that mean the same from any working folder.
  Strings to_arguments() const;

 private:
  std::vector<Given> given_;
};

}  // namespace box::config
