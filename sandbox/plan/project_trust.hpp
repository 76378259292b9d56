#pragma once

#include <vector>

#include "config/invocation.hpp"

namespace box::sandbox {

// Returns each thing in these servers of one project file that needs --trust, with file and line.
// A key needs trust unless it is known to be safe with the value that it has. Only what the file
// says is looked at, since options on the command line are the user's own.
Strings reasons_for_trust(const std::vector<config::Invocation>& servers);

}  // namespace box::sandbox
