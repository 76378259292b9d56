#pragma once

#include <string_view>

#include "base/os/files.hpp"

namespace box {

// Replaces the text `before` of a file that other programs edit too, and keeps its mode and owner.
// Returns false, and leaves the file as it is, if it no longer holds `before`. Whenever this
// process is killed, the file is whole and no copy stays beside it. `backup` names a copy of
// `before` in a private folder, where the new text is prepared.
bool replace_if_unchanged(const Path& file, std::string_view before, std::string_view after,
                          const Path& backup);

}  // namespace box
