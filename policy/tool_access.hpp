#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_object.hpp"
#include "policy/glob.hpp"
#include "policy/refusal.hpp"

namespace box::policy {

// Which tools a client may see and call, by name.
class ToolAccess {
 public:
  // Shuts out every other tool. An empty list allows nothing.
  void allow_only(const Words& patterns);
  void deny(const Words& patterns);

  bool restricts() const { return allowed_ || !denied_.empty(); }
  // Why the tool is hidden, if it is. Deny wins.
  std::optional<Refusal> check(std::string_view tool) const;

  json::Object describe() const;

 private:
  std::optional<std::vector<Glob>> allowed_;
  std::vector<Glob> denied_;
};

// The patterns in flags' values, each of which may list several between commas.
Words split_patterns(const Words& values);

}  // namespace box::policy
