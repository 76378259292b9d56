#pragma once

#include <optional>
#include <string_view>

#include "base/os/files.hpp"

namespace box::config {

// A path to hide or protect may be missing, so a mistyped one would protect nothing in silence.
// Returns what looks mistyped in the missing part of `relative`, and the fix.
std::optional<std::string_view> typo_in_path(const Path& folder, const Path& relative);

}  // namespace box::config
