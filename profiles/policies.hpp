#pragma once

#include <optional>
#include <string>

#include "base/text/text.hpp"

namespace box::profiles {

// Returns the names of the built-in policies.
Strings policy_names();
// Returns a built-in policy, if there is one of that name. Its first line is a comment that
// describes it.
std::optional<std::string> policy_text(const std::string& name);

}  // namespace box::profiles
