#pragma once

#include <vector>

#include "config/project.hpp"

namespace box::sandbox {

// Returns each thing in these servers of one project file that needs --trust, with file and line.
// A key needs trust unless it is known to be safe with the value that it has.
Strings reasons_for_trust(const std::vector<const config::ProjectServer*>& servers);

}  // namespace box::sandbox
