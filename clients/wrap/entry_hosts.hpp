#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/text/text.hpp"

namespace box::clients {

// Each item is the name of a variable or flag, which may be empty, and its value.
using NamedValues = std::vector<std::pair<std::string, std::string>>;

// Returns each argument's value, with the flag that comes before it or is joined to it.
NamedValues named_values_in(const Strings& args);

// Returns the hosts that the values name, as --allow-host takes them. It finds URLs, databases'
// connection strings, and settings such as DB_HOST with their DB_PORT.
Strings hosts_named_in(const NamedValues& values);

// Returns true if only a private network would have a host of this name.
bool has_private_name(std::string_view host);

}  // namespace box::clients
