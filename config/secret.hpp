#pragma once

#include <string>
#include <string_view>

#include "base/loop/child.hpp"
#include "base/os/files.hpp"

namespace box::config {

// A variable whose value mcp-box never shows or stores, and where to get that.
class Secret {
 public:
  // A password manager may wait for a fingerprint.
  static constexpr Milliseconds kCommandLimit{120'000};

  // KEY, or KEY=env:NAME, KEY=file:PATH or KEY=cmd:COMMAND. Throws a UsageError.
  explicit Secret(std::string_view typed, const Path& folder = {});

  const std::string& name() const { return name_; }
  // The variable that it is read from, if any.
  std::string variable() const { return kind_ == "env" ? source_ : ""; }
  std::string file() const { return kind_ == "file" ? source_ : ""; }
  std::optional<Command> command() const;
  // As typed, with a path made absolute.
  std::string argument() const;

  // Blocks while a command runs. Throws a UsageError that names the secret.
  std::string read() const;
  // The same, for whoever ran command().
  std::string value_in(const Captured& answer) const;

 private:
  std::string checked(std::string value) const;
  [[noreturn]] void fail(std::string_view problem) const;

  std::string name_;
  std::string kind_;
  std::string source_;
};

// Throws a UsageError unless it can be a variable's name.
void check_variable_name(std::string_view name, std::string_view what);

}  // namespace box::config
