#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::config {

inline constexpr size_t kLongestName = 48;  // Of a sandbox, before its id's digits.

struct Option {
  enum class Use { once, repeated };

  std::string_view name;
  std::string_view value;  // Its name in help; empty for a switch.
  std::string_view help;
  Use use = Use::once;
  char letter = 0;
};

using OptionTable = std::vector<Option>;

// The options of `run`, which other commands take too.
const OptionTable& run_options();
const Option& run_option(std::string_view name);

// The value with any path in it made absolute, from `folder` if that is given.
std::string anchored(const Option& option, const std::string& value, const Path& folder = {});

// The values given for some options, as typed.
class Options {
 public:
  struct Given {
    Option option;
    std::string value;
  };

  void add(const Option& option, std::string value) {
    given_.push_back({option, std::move(value)});
  }

  void remove(std::string_view name);
  // Puts others on top: a single value or an allow list is replaced, and other lists add up.
  void overlay(const Options& others);

  bool has(std::string_view name) const { return !all(name).empty(); }
  std::optional<std::string> one(std::string_view name) const;
  Strings all(std::string_view name) const;

  // All, or those named, as arguments that mean the same from any working folder.
  Strings to_arguments(const Strings& only = {}) const;

 private:
  std::vector<Given> given_;
};

}  // namespace box::config
