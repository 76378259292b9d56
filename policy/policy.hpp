#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/json/object.hpp"
#include "policy/network.hpp"
#include "policy/rule.hpp"
#include "policy/tool_access.hpp"

namespace box::policy {

// Holds a sandbox's resource limits. A member with no value sets no limit.
struct Limits {
  std::optional<uint64_t> memory;
  std::optional<double> cpus;
  std::optional<uint64_t> pids;
  std::optional<Milliseconds> call_timeout;

  // Sets the member named `key` from a typed value, which may be "none". Throws a UsageError that
  // begins with `what`.
  void set(std::string_view key, std::string_view value, std::string_view what);
  json::Object describe() const;
};

// Says what a server may do with the files in its workspace.
struct Workspace {
  bool read_only = false;  // This makes every further mount read-only too.
  bool git_read_only = true;
  Strings hide;
  Strings protect;
  // If false, the init lets the server make protected names that are missing, and setuid files.
  bool checks_new_files = true;
  bool protects_own_files = true;  // Those are the policy files in use, and mcp-box itself.
};

// Says what happens when a definition differs from its pin.
enum class PinMode { off, warn, block };

// Holds all that one sandbox may do. A Stack makes it, and a Judge applies it to calls.
struct Policy {
  ToolAccess tools;
  NetworkAccess network;
  Limits limits;
  std::vector<Rule> rules;
  Workspace workspace;
  PinMode pin = PinMode::off;
  PathContext paths;

  json::Object describe() const;
};

}  // namespace box::policy
