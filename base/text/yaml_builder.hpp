#pragma once

#include "base/text/yaml.hpp"

namespace box::yaml {

// Returns the root of the file's one document, with aliases and merges resolved. Throws a
// PlacedError if the file is broken or past a limit.
Node build_tree(std::string_view text, const std::string& origin);

}  // namespace box::yaml
