#pragma once

#include <optional>
#include <string>

#include "base/text/text.hpp"

namespace box::profiles {

Strings policy_names();
// Its first line is a comment that describes it.
std::optional<std::string> policy_text(const std::string& name);

}  // namespace box::profiles
