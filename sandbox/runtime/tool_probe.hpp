#pragma once

#include <map>
#include <string>

#include "launcher/backend.hpp"
#include "policy/pins.hpp"
#include "proxy/protocol/generation.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

class Sandbox;

// Starts the server in its sandbox, and asks what it offers a client of each protocol generation,
// with no capabilities and with all. It blocks, and throws a Failure if the server answers none.
std::map<std::string, policy::Offer> probe_offers(
    const config::Invocation& server,
    const launcher::BackendFactory& backends = launcher::backend_for);

// Says how many tools a server listed, or else why it listed none.
struct ToolListing {
  std::optional<size_t> count;
  std::string problem;
  bool refused_handshake = false;  // It may speak the other protocol generation.
  policy::Offer offer;             // This has only its tools and its instructions.
};

// Runs the sandbox until its server has listed its tools to a client with no capabilities.
ToolListing list_tools(Loop& loop, Sandbox& sandbox, proxy::Generation generation);

}  // namespace box::sandbox
