#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/os/files.hpp"
#include "policy/pattern_budget.hpp"
#include "policy/policy.hpp"

namespace box::policy {

// Holds the text of one policy, and says where it came from.
struct Source {
  std::string name;  // This is a built-in policy's name, or the file's path.
  std::string text;
  Path file;  // This is empty for a built-in policy.
};

// Finds a policy by name or path; a relative path starts at `folder`, if that is not empty.
using Resolver = std::function<Source(const std::string& reference, const Path& folder)>;

// Applies policies one on another, each once. Throws a UsageError that names file and line.
class Stack {
 public:
  // Holds one setting, and the file and line that it came from.
  struct Part {
    std::string key;
    std::string value;
    std::string origin;
  };

  explicit Stack(Resolver resolver) : resolver_(std::move(resolver)) {}

  void apply(const std::string& reference, const Path& folder = {});
  // Applies a policy that is written inside another file, such as a project's.
  void apply(const yaml::Node& root, const std::string& name, const Path& folder);
  // Lets later policies name again those that have been applied, except the first.
  void allow_repeats() { mentioned_.resize(1); }

  const Policy& policy() const { return policy_; }
  const Strings& names() const { return names_; }
  const std::vector<Path>& files() const { return files_; }
  // Returns the settings that no later policy has replaced.
  const std::vector<Part>& parts() const { return parts_; }

 private:
  void apply_tools(const yaml::Node& tools);
  void apply_rule(const yaml::Node& rule);
  void apply_workspace(const yaml::Node& workspace);
  void apply_network(const yaml::Node& network);
  void apply_http(const yaml::Node& http);
  void apply_limits(const yaml::Node& limits);
  void note(const std::string& key, const yaml::Node& node, bool adds_up);

  Resolver resolver_;
  Policy policy_;
  PatternBudget rule_budget_;
  size_t http_rule_count_ = 0;
  Strings names_;
  Strings mentioned_;
  std::vector<Path> files_;
  std::vector<Part> parts_;
};

}  // namespace box::policy
