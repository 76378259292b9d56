#pragma once

#include "base/os/files.hpp"

// Some file systems, such as a Mac's, take .ENV and .env for the same file.
namespace box {

// Returns true if a name in this folder may have other spellings. On macOS that holds everywhere,
// since even a case-sensitive volume ignores how an accent is encoded.
bool has_other_spellings(const Path& folder);

// Returns true if a container that mounts this folder could get past a mount within it, by another
// spelling of its name. That happens if case is ignored by something other than the container's own
// kernel, which then takes each spelling for a place of its own.
bool has_spellings_past_mounts(const Path& folder);

// Returns the path with its last name spelled as its folder lists it. A link is not followed.
Path stored_spelling(const Path& path);

}  // namespace box
