#pragma once

#include <functional>
#include <optional>
#include <string>

#include "proxy/message.hpp"

namespace box::proxy {

// The reply without the tools that may not be shown, all else byte for byte; nothing if it has
// none. A tool stays only if each thing that a client could take for its name passes.
std::optional<std::string> filter_tools(const Message& reply,
                                        const std::function<bool(const std::string&)>& may_show);

}  // namespace box::proxy
