#pragma once

#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// Reads --secret-for and --secret-in. Throws a UsageError.
std::vector<policy::KeyBinding> key_bindings_in(const config::Options& options);

// Returns the names that --secret-for binds and no option declares. Each stands for --secret NAME.
Strings implied_secrets(const config::Options& options);

// Warns of a bound host that has no request rules while another has, and of what would keep the
// box from trusting the gate. The plan must have its variables.
void add_key_warnings(Plan& plan);

}  // namespace box::sandbox
