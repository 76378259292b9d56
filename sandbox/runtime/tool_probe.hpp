#pragma once

#include <map>
#include <string>

#include "policy/pins.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// Starts the server in its sandbox, and asks what it offers a client of each era, with no
// capabilities and with all. Blocks; throws a Failure if it answers none.
std::map<std::string, policy::Offer> probe_offers(const Invocation& server);

}  // namespace box::sandbox
