#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/json_object.hpp"
#include "policy/tool_access.hpp"

namespace box::policy {

enum class Network { none, bridge };

// `what` names the option in errors, here and below.
Network parse_network(std::string_view text, std::string_view what);
std::string_view name_of(Network network);

// No value means no limit.
struct Limits {
  std::optional<uint64_t> memory = uint64_t{2} << 30;
  std::optional<double> cpus;
  std::optional<uint64_t> pids = 512;

  // `key` is "memory", "cpus" or "pids"; `value` may be "none".
  void set(std::string_view key, std::string_view value, std::string_view what);
  json::Object describe() const;
};

// All that one sandbox may do.
struct Policy {
  ToolAccess tools;
  Network network = Network::none;
  Limits limits;

  json::Object describe() const;
};

}  // namespace box::policy
