#pragma once

#include "config/invocation.hpp"

namespace box::sandbox {

// Puts the defaults of the user's settings under the options, unless they are there already. Throws
// a UsageError.
config::Invocation with_user_defaults(config::Invocation invocation);

// Drops each of the user's defaults that the entry contradicts, by another option or by a policy of
// its own. An option goes on top of every policy, so the default would otherwise win.
void drop_contradicted_defaults(config::Invocation& invocation, const Path& workspace);

// Returns the "file:line" of the user's default that an error starts with, as in "--memory: ...".
// Returns "" if the error is about anything else.
std::string place_of_default(const config::Invocation& invocation, std::string_view error);

}  // namespace box::sandbox
