#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/json/object.hpp"
#include "policy/network.hpp"
#include "policy/rule.hpp"
#include "policy/tool_access.hpp"

namespace box::policy {

// No value means no limit.
struct Limits {
  std::optional<uint64_t> memory;
  std::optional<double> cpus;
  std::optional<uint64_t> pids;
  std::optional<Milliseconds> call_timeout;

  // `key` is a member's name; `value` may be "none"; `what` names it in errors.
  void set(std::string_view key, std::string_view value, std::string_view what);
  json::Object describe() const;
};

struct Workspace {
  bool read_only = false;  // Further mounts too.
  bool git_read_only = true;
  Strings hide;
  Strings protect;
  // If false, the init lets the server make protected names that are missing, and setuid files.
  bool checks_new_files = true;
  bool protects_own_files = true;  // The policy files in use, and mcp-box itself.
};

enum class Pin { off, warn, block };

// All that one sandbox may do.
struct Policy {
  ToolAccess tools;
  NetworkAccess network;
  Limits limits;
  std::vector<Rule> rules;
  Workspace workspace;
  Pin pin = Pin::off;
  Places places;

  json::Object describe() const;
};

}  // namespace box::policy
