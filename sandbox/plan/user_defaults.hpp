#pragma once

#include "sandbox/plan/plan.hpp"

// These put the defaults of the user's settings under an entry. Each throws a UsageError.
namespace box::sandbox {

// Adds the defaults to the options, unless they are there already.
config::Invocation with_user_defaults(config::Invocation invocation);

// Drops each default option that the entry contradicts, by another option or by a policy of its
// own. An option goes on top of every policy, so the default would otherwise win.
void drop_contradicted_defaults(config::Invocation& invocation, const Path& workspace);

// Takes a plan whose policies have just been stacked. It drops the network of a default policy if
// the entry contradicts that, and gives back the default paths that a `null` has cleared.
void reconcile_default_policies(Plan& plan, const config::Invocation& invocation);

// Returns true if the entry itself says which hosts its server may reach.
bool names_own_hosts(const config::Invocation& invocation, const Path& workspace);

// Returns the "file:line" of the user's default that an error starts with, as in "--memory: ...".
// Returns "" if the error is about anything else.
std::string place_of_default(const config::Invocation& invocation, std::string_view error);

}  // namespace box::sandbox
