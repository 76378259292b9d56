#pragma once

#include <optional>
#include <string>

namespace box::clients {

// Returns a URL that could be the value of a variable of this name, or nothing if the name suggests
// none. Its host does not exist, and a database's URL has a password.
std::optional<std::string> made_up_url(const std::string& name);

}  // namespace box::clients
