#pragma once

#include <string>
#include <string_view>

namespace box {

// Returns one text for all the spellings of a name that macOS takes for the same file. Those differ
// in case, in how an accent is encoded, or in characters that don't show.
std::string fold_file_name(std::string_view name);

}  // namespace box
