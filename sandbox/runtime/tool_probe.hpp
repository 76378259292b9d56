#pragma once

#include <map>
#include <string>

#include "launcher/backend.hpp"
#include "policy/pins.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// Starts the server in its sandbox, and asks what it offers a client of each protocol generation,
// with no capabilities and with all. It blocks, and throws a Failure if the server answers none.
std::map<std::string, policy::Offer> probe_offers(
    const config::Invocation& server,
    const launcher::BackendFactory& backends = launcher::backend_for);

}  // namespace box::sandbox
