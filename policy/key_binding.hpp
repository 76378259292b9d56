#pragma once

#include <string>
#include <string_view>

#include "base/json/object.hpp"
#include "policy/host_rule.hpp"

namespace box::policy {

// Says that the box gets a placeholder for a secret, and to which host the gate sends the real one.
struct KeyBinding {
  // Reads KEY=HOST[:PORT]. Throws a UsageError, in which `what` names the option.
  static KeyBinding parse(std::string_view typed, std::string_view what);

  json::Object describe() const;

  std::string name;
  HostRule host;
  // The key always replaces its placeholder in headers. These two add other places.
  bool in_query = false;
  bool in_body = false;
  // The user has not asked for this binding, so it is dropped for a value that can't be bound.
  bool is_implied = false;
  // If one of these is set, only that parameter or JSON member gets the key there.
  std::string query_field;
  std::string body_field;
};

}  // namespace box::policy
