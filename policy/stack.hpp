#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/os/files.hpp"
#include "policy/pattern_budget.hpp"
#include "policy/policy.hpp"

namespace box::policy {

struct Source {
  std::string name;  // A built-in policy's, or the file's path.
  std::string text;
  Path file;  // Empty for a built-in one.
};

// Finds a policy by name or path; a relative path starts at `folder`, if that is not empty.
using Resolver = std::function<Source(const std::string& reference, const Path& folder)>;

// Applies policies one on another, each once. Throws a UsageError that names file and line.
class Stack {
 public:
  // One thing that a policy said.
  struct Part {
    std::string key;
    std::string value;
    std::string origin;
  };

  explicit Stack(Resolver resolver) : resolver_(std::move(resolver)) {}

  void apply(const std::string& reference, const Path& folder = {});
  // One that stands inside another file.
  void apply(const yaml::Node& root, const std::string& name, const Path& folder);

  const Policy& policy() const { return policy_; }
  const Strings& names() const { return names_; }
  const std::vector<Path>& files() const { return files_; }
  // Those that are still in force.
  const std::vector<Part>& parts() const { return parts_; }

 private:
  void apply_tools(const yaml::Node& tools);
  void apply_rule(const yaml::Node& rule);
  void apply_workspace(const yaml::Node& workspace);
  void apply_network(const yaml::Node& network);
  void apply_limits(const yaml::Node& limits);
  void note(const std::string& key, const yaml::Node& node, bool adds_up);

  Resolver resolver_;
  Policy policy_;
  PatternBudget rule_budget_;
  Strings names_;
  Strings mentioned_;
  std::vector<Path> files_;
  std::vector<Part> parts_;
};

}  // namespace box::policy
