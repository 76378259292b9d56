#pragma once

#include <string>
#include <string_view>

#include "base/loop/child.hpp"
#include "base/os/files.hpp"

namespace box::config {

// Names a variable whose value mcp-box never shows or stores, and reads that value from its source.
class Secret {
 public:
  // A password manager may wait for a fingerprint.
  static constexpr Milliseconds kCommandLimit{120'000};

  // Parses KEY, KEY=env:NAME, KEY=file:PATH or KEY=cmd:COMMAND. Throws a UsageError.
  explicit Secret(std::string_view typed, const Path& folder = {});

  // An optional secret's value is "" if its source has none, and that is no error.
  void make_optional() { is_optional_ = true; }

  const std::string& name() const { return name_; }
  // Each of these returns the source if it is of that kind, and is empty otherwise.
  std::string variable() const { return kind_ == "env" ? source_ : ""; }
  std::string file() const { return kind_ == "file" ? source_ : ""; }
  std::optional<Command> command() const;
  // Returns the value for --secret, with any path made absolute.
  std::string argument() const;

  // Returns the value, and blocks while a command runs. Throws a UsageError that names the secret.
  std::string read() const;
  // Returns the value in the output of command(), for a caller that ran it. Throws as read() does.
  std::string value_in(const Captured& output) const;

 private:
  std::string checked(std::string value) const;
  [[noreturn]] void fail(std::string_view problem) const;

  std::string name_;
  std::string kind_;
  std::string source_;
  bool is_optional_ = false;
};

// Throws a UsageError unless `name` can be a variable's name. `what` names the option.
void check_variable_name(std::string_view name, std::string_view what);

}  // namespace box::config
