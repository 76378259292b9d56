#pragma once

#include "config/project.hpp"

namespace box::cli {

// Each thing in it that gives a stranger's file more than its own folder, with file and line.
Words reaches_of(const config::ProjectServer& server);

}  // namespace box::cli
