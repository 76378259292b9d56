#pragma once

#include "proxy/gate/keys/keyring.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// Looks for bound keys where users keep them: in a secret's own file, the workspace's .env files
// and its clients' settings. It has the spec hide each such file of the workspace, and returns a
// notice for each. Throws a UsageError if the box would see one through another mount.
Strings hide_key_files(const Plan& plan, const proxy::Keyring& keyring, launcher::Spec& spec);

}  // namespace box::sandbox
