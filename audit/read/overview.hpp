#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "audit/store.hpp"
#include "base/json/view.hpp"

namespace box::audit {

// Returns the host's folder at /workspace among a `start` record's mounts, or an empty text.
std::string workspace_in(json::View mounts);

// Holds what `ps` and `inspect` show of one run. Each record is a line of its log, or is empty if
// the log has no such record.
struct Overview {
  enum class Depth {
    start,  // Only the first record is read.
    ends,   // Only the first and last record are read, if the last is a `stop` with the counts.
    whole,  // Every record is read, which also finds `client`, and the last `launch` and `exit`.
  };

  // Returns nothing if the log has no readable `start`.
  static std::optional<Overview> of(const Store& store, const std::string& id, Depth depth);

  // A run counts as killed if its writer is gone and left no `stop` record.
  std::string_view state() const { return live ? "live" : stop.empty() ? "killed" : "ended"; }
  std::string workspace() const { return workspace_in(json::View(start)["mounts"]); }

  std::string id;
  bool live = false;
  std::string start;
  std::string client;
  std::string launch;
  std::string exit;
  std::string stop;
  uint64_t calls = 0;
  uint64_t denials = 0;
};

}  // namespace box::audit
