#pragma once

#include <string>

#include "base/loop/loop.hpp"
#include "base/os/fd.hpp"

namespace box::sandbox {

inline constexpr const char* kStopReason = "the sandbox was stopped by 'mcp-box stop'";

// Hears `mcp-box stop`, which connects to a socket that is named after the sandbox. A signal would
// not do, as a process id can be reused, and one process may hold many sandboxes.
class StopListener {
 public:
  StopListener(Loop& loop, const std::string& sandbox, Callback on_request);

 private:
  Fd listener_;
  FdWatch watch_;
};

// Asks the sandbox to stop. Returns false if nothing listens for it.
bool request_stop(const std::string& sandbox);

}  // namespace box::sandbox
