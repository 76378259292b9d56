#pragma once

#include <csignal>
#include <functional>
#include <string>
#include <vector>

#include "base/loop/child.hpp"

namespace box::sandbox {

// Calls back with an exit status and a reason when a signal asks us to end.
inline std::vector<SignalWatch> watch_stop_signals(
    Loop& loop, const std::function<void(int, const std::string&)>& on_signal) {
  std::vector<SignalWatch> watches;
  for (const auto& signal :
       {std::pair{SIGINT, "SIGINT"}, {SIGTERM, "SIGTERM"}, {SIGHUP, "SIGHUP"}}) {
    watches.emplace_back(loop, signal.first, [on_signal, signal] {
      on_signal(kSignalStatusBase + signal.first,
                std::string("mcp-box was stopped by ") + signal.second);
    });
  }
  return watches;
}

}  // namespace box::sandbox
