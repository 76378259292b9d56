#include "config/secret.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/loop/child.hpp"
#include "base/os/paths.hpp"
#include "base/text/masker.hpp"

namespace box::config {
namespace {

// Linux takes 128 KiB in one variable.
constexpr size_t kLargest = 120'000;

// Editors and commands end a one-line value with a line end. A value of many lines, such as a key,
// keeps its last one.
std::string without_wrapping(std::string_view text) {
  text = without_byte_order_mark(text);
  const std::string_view line = text.substr(0, text.find_last_not_of("\r\n") + 1);
  return std::string(contains(line, "\n") ? text : line);
}

}  // namespace

void check_variable_name(std::string_view name, std::string_view what) {
  // What was typed is not repeated, as it may be a value.
  if (name.empty() || !is_made_of(name, "_.-")) {
    throw UsageError(
        fmt::format("{}: start with the variable's name, of letters, digits and _", what));
  }
}

Secret::Secret(std::string_view typed, const Path& folder)
    : name_(cut(typed, '=').first), kind_("env"), source_(name_) {
  check_variable_name(name_, "--secret");
  if (!contains(typed, "=")) return;
  const auto [kind, source] = cut(cut(typed, '=').second, ':');
  if (!has({"env", "file", "cmd"}, kind) || source.empty()) {
    fail("a command line is no place for the value; write =env:NAME, =file:PATH or =cmd:COMMAND");
  }
  kind_ = kind;
  source_ = kind == "file" ? user_path_from(folder, source, "--secret " + name_).string() : source;
}

std::string Secret::argument() const {
  return variable() == name_ ? name_ : fmt::format("{}={}:{}", name_, kind_, source_);
}

void Secret::fail(std::string_view problem) const {
  throw UsageError(
      fmt::format("--{}secret {}: {}", is_optional_ ? "optional-" : "", name_, problem));
}

std::optional<Command> Secret::command() const {
  if (kind_ != "cmd") return std::nullopt;
  return Command{{"/bin/sh", "-c", source_}};
}

std::string Secret::read() const {
  if (const auto program = command()) return value_in(capture(*program, kCommandLimit));
  if (kind_ == "env") {
    std::string value = environment(source_.c_str());
    // Some clients leave the name of a variable that is not set in place of its value.
    if (is_optional_ && value.starts_with("${") && value.ends_with('}')) return "";
    if (value.empty() && !is_optional_) {
      fail(
          fmt::format("the variable {} is not set. Clients pass few on: put it in the entry's "
                      "\"env\", or use =file:PATH or =cmd:COMMAND. If the server can do without "
                      "it, use --optional-secret",
                      source_));
    }
    return checked(std::move(value));
  }
  const auto text = read_file(source_);
  if (!text && !is_optional_) fail(fmt::format("the file {} does not exist", source_));
  return checked(without_wrapping(text.value_or("")));
}

// What the command printed is not shown, as it may hold the value.
std::string Secret::value_in(const Captured& output) const {
  if (output.timed_out) fail("its command did not end in 2 minutes; run it by hand to see why");
  if (output.status != 0 && is_optional_) return "";
  if (output.status != 0) {
    fail(
        fmt::format("its command failed with status {}; run it by hand to see why", output.status));
  }
  return checked(without_wrapping(output.out));
}

std::string Secret::checked(std::string value) const {
  if (trim(value).empty() && is_optional_) return "";
  if (trim(value).empty()) fail("its value is empty");
  if (trim(value).size() < Masker::kShortest && !is_optional_) {
    fail(fmt::format("a value under {} bytes can't be masked; pass it with --env",
                     Masker::kShortest));
  }
  if (value.find('\0') != std::string::npos) {
    fail("its value has a NUL, which no variable can hold; save it as UTF-8, or in base64");
  }
  if (value.size() > kLargest)
    fail(fmt::format("its value is over the limit of {} bytes", kLargest));
  return value;
}

}  // namespace box::config
