#pragma once

#include <string>

#include "config/owner.hpp"
#include "policy/pins.hpp"

namespace box::cli {

// Returns whose pins these are, and how the pending definitions differ from the accepted ones.
std::string describe_pin_changes(const config::Owner& owner, const policy::Pins& pins);

// Returns how one version's tools and instructions differ from another's, or "" if they don't.
std::string describe_offer_changes(const policy::Offer& before, const policy::Offer& after);

// Asks a question on the terminal. Returns false unless the answer is a yes.
bool user_agrees(std::string_view question);

}  // namespace box::cli
