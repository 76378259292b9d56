#pragma once

#include <string>

#include "base/loop/loop.hpp"
#include "base/os/fd.hpp"

// How `mcp-box stop` reaches a sandbox: by connecting to a socket that has no file to leave behind.
// A signal would not do, as a process id can be reused, and one process may hold many sandboxes.
namespace box::sandbox {

inline constexpr const char* kStopReason = "the sandbox was stopped by 'mcp-box stop'";

class StopListener {
 public:
  StopListener(Loop& loop, const std::string& sandbox, Callback on_request);

 private:
  Fd listener_;
  FdWatch watch_;
};

// False if nothing listens for that sandbox.
bool request_stop(const std::string& sandbox);

}  // namespace box::sandbox
