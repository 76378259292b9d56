#pragma once

#include <cerrno>
#include <new>
#include <stdexcept>
#include <string>
#include <system_error>

namespace box {

inline constexpr int kUsageStatus = 2;
inline constexpr int kFailureStatus = 125;

// Carries an exit status, and a text for the user that names the cause and any fix.
class Error : public std::runtime_error {
 public:
  Error(int status, const std::string& text) : std::runtime_error(text), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

// The user asked for something wrong.
struct UsageError : Error {
  explicit UsageError(const std::string& text) : Error(kUsageStatus, text) {}
};

// mcp-box, the system or the engine could not do what was asked.
struct Failure : Error {
  explicit Failure(const std::string& text) : Error(kFailureStatus, text) {}
};

inline std::string errno_text(int code = errno) {
  return std::generic_category().message(code);
}

// Throws a Failure that reads "can't <attempt>: <errno's text>".
[[noreturn]] inline void fail_with_errno(const std::string& attempt) {
  const std::string cause = errno_text();
  throw Failure("can't " + attempt + ": " + cause);
}

// Returns the text to show the user for any exception.
inline std::string problem_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr
             ? "out of memory; raise mcp-box's own limit, or lower --max-message"
             : error.what();
}

inline int exit_status_of(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return ours != nullptr ? ours->status() : kFailureStatus;
}

}  // namespace box
