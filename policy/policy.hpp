#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/json_object.hpp"
#include "policy/network.hpp"
#include "policy/tool_access.hpp"

namespace box::policy {

// No value means no limit.
struct Limits {
  std::optional<uint64_t> memory = uint64_t{2} << 30;
  std::optional<double> cpus;
  std::optional<uint64_t> pids = 512;

  // `key` is "memory", "cpus" or "pids"; `value` may be "none"; `what` names it in errors.
  void set(std::string_view key, std::string_view value, std::string_view what);
  json::Object describe() const;
};

// All that one sandbox may do.
struct Policy {
  ToolAccess tools;
  NetworkAccess network;
  Limits limits;

  json::Object describe() const;
};

}  // namespace box::policy
