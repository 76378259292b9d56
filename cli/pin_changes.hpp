#pragma once

#include <string>

#include "config/owner.hpp"
#include "policy/pins.hpp"

namespace box::cli {

// Returns whose pins these are, and how the pending definitions differ from the accepted ones.
std::string describe_pin_changes(const config::Owner& owner, const policy::Pins& pins);

}  // namespace box::cli
