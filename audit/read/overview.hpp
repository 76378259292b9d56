#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "audit/store.hpp"
#include "base/json/view.hpp"

namespace box::audit {

// Returns the host's folder at /workspace among a `start` record's mounts, or an empty text.
std::string workspace_in(json::View mounts);

// A run at a glance. The records are lines of its log, or empty if it has none such.
struct Overview {
  enum class Depth {
    ends,   // Enough for the counts: only the first and last record, if the last is `stop`.
    whole,  // Also finds the last `launch` and `exit`.
  };

  // Nothing if the log has no readable `start`.
  static std::optional<Overview> of(const Store& store, const std::string& id, Depth depth);

  // "live", "ended", or "killed" if there is no `stop`.
  std::string_view state() const { return live ? "live" : stop.empty() ? "killed" : "ended"; }
  std::string workspace() const { return workspace_in(json::View(start)["mounts"]); }

  std::string id;
  bool live = false;
  std::string start;
  std::string launch;
  std::string exit;
  std::string stop;
  uint64_t calls = 0;
  uint64_t denials = 0;
};

}  // namespace box::audit
