#pragma once

#include "launcher/spec.hpp"

namespace box::launcher {

// A guard is a mount, and covers one spelling of its path. If the workspace is shared from a file
// system that ignores case, as a Mac's does, the server may reach .env as .ENV. For such a
// workspace this throws a Failure if the user named a path to hide or protect. For the paths that
// are protected by default, it adds a warning.
void check_other_spellings(const Spec& spec, Strings& warnings);

}  // namespace box::launcher
