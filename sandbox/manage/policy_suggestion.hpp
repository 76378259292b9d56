#pragma once

#include <map>
#include <set>
#include <string>

#include "sandbox/manage/recorded_run.hpp"

namespace box::sandbox {

// Makes the tightest policy that allows the tools, hosts and requests that some runs used.
class PolicySuggestion {
 public:
  void add(const RecordedRun& run);

  bool allows_a_tool() const { return !tools_.empty(); }
  // Returns the policy file.
  std::string text() const;

 private:
  bool add_host(const policy::HostRule& rule, json::View start);
  std::string http_rules() const;

  Strings ids_;
  std::set<std::string> tools_;
  std::set<std::string> hosts_;
  std::set<std::string> added_hosts_;
  // This has the patterns of the paths that were used, by host and method.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> requests_;
  bool needs_private_ = false;
  bool used_bridge_network_ = false;
};

}  // namespace box::sandbox
