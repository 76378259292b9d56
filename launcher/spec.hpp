#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "profiles/server.hpp"

namespace box::launcher {

inline constexpr const char* kWorkspace = "/workspace";
inline constexpr const char* kHome = "/home/mcp-box";

struct Mount {
  Path source;  // With no link in it.
  std::string target;
  bool read_only = true;
};

struct Variable {
  std::string name;
  std::string value;
  bool secret = false;
};

enum class Transport { automatic, direct, attach };

// What a sandbox's containers are to be.
struct Spec {
  std::string id;
  profiles::Server server;
  Words args;
  bool exec = false;
  std::vector<Mount> mounts;
  std::vector<Variable> variables;
  Transport transport = Transport::automatic;
  bool bridge = false;
  std::optional<uint64_t> memory;
  std::optional<double> cpus;
  std::optional<uint64_t> pids;

  std::string container_name() const { return "mcp-box-" + id; }

  bool mounts_at(std::string_view target) const {
    return std::any_of(mounts.begin(), mounts.end(),
                       [&](const Mount& mount) { return mount.target == target; });
  }
};

}  // namespace box::launcher
