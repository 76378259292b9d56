#pragma once

#include <string>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::launcher {

// Throws a Failure unless the engine's containers see this machine's own files in the workspace.
// With a path in /workspace added, `probe` must print when that was modified. It blocks, and a yes
// is kept for a day.
void require_shared_workspace(const std::string& engine_id, const Path& workspace,
                              const Strings& probe);

}  // namespace box::launcher
