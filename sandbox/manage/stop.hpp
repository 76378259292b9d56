#pragma once

#include <functional>
#include <string>

#include "base/text/text.hpp"

namespace box::sandbox {

// Asks the named sandboxes to stop, or every live one if none is named, and waits for them. Throws
// a Failure if some have not stopped in time.
void stop_sandboxes(const Strings& names,
                    const std::function<void(const std::string& id)>& on_stopped);

}  // namespace box::sandbox
