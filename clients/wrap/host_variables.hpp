#pragma once

#include <string_view>

namespace box::clients {

// A secret whose own name would steer the host is kept in `env` with this before that name.
inline constexpr const char* kHolderPrefix = "BOXED_";

// A client gives an entry's `env` to mcp-box, outside the box. Returns true if this variable would
// change what mcp-box or the engine runs or reads there.
bool steers_host(std::string_view name);

// Returns true if the variable says which engine a `docker` or `podman` command reaches.
bool chooses_engine(std::string_view name);

}  // namespace box::clients
