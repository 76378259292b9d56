#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json/object.hpp"
#include "policy/host_rule.hpp"
#include "policy/refusal.hpp"

namespace re2 {
class RE2;
}
namespace box::yaml {
class Node;
}

namespace box::policy {

// A refusal has this rule if `network.http` does not allow a request.
inline constexpr const char* kHttpRule = "network.http";
// A WebSocket opens with a GET but can carry anything, so rules know it by a method of its own.
inline constexpr const char* kWebSocketMethod = "WEBSOCKET";

// Holds one entry of `network.http`, which names requests that may go to a host.
class HttpRule {
 public:
  // Throws a UsageError that names the file and the line.
  explicit HttpRule(const yaml::Node& node);

  // A rule that names no port holds for every port of its host.
  bool is_for(std::string_view host, uint16_t port) const;
  // `path` must be normal.
  bool allows(std::string_view method, const std::string& path) const;

  const HostRule& host() const { return host_; }
  json::Object describe() const;

 private:
  HostRule host_;
  Strings methods_;  // If this is empty, every method is allowed.
  Strings paths_;
  // These match the normal and the lenient reading of a path. They are null if any path is allowed.
  std::shared_ptr<const re2::RE2> normal_;
  std::shared_ptr<const re2::RE2> lenient_;
};

// Holds the request rules of a stack of policies. A request needs one rule of each policy that has
// any for its host, so a later policy can only narrow an earlier one.
class HttpRules {
 public:
  void add_policy(std::vector<HttpRule> rules) { policies_.push_back(std::move(rules)); }
  void narrow_to(const HttpRules& other) {
    policies_.insert(policies_.end(), other.policies_.begin(), other.policies_.end());
  }

  std::vector<HostRule> hosts() const;
  bool has_rules_for(std::string_view host, uint16_t port) const;
  // Returns nothing if the request is allowed. `path` must be normal.
  std::optional<Refusal> check(std::string_view host, uint16_t port, std::string_view method,
                               const std::string& path) const;
  // Returns a JSON array, with an array of rules for each policy.
  std::string describe() const;

 private:
  std::vector<std::vector<HttpRule>> policies_;
};

}  // namespace box::policy
