#pragma once

#include <string>

#include "policy/network.hpp"

namespace box::policy {

// Returns the words in which the user is asked about a host. The server chose only the host and
// the tool's name, and neither can add to the text. `tool` is that of the open call, and may be
// empty. A port of 0 stands for a look-up of the host's services.
std::string host_question(const NetworkAccess& access, const std::string& sandbox_name,
                          const HostRule& target, bool has_open_call, std::string_view tool);

}  // namespace box::policy
