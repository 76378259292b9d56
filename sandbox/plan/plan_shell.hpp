#pragma once

#include "sandbox/plan/plan.hpp"

// These keep the description of the `shell` server's tool true, and keep pins and locks valid when
// mcp-box itself changes that description. They do nothing for any other server.
namespace box::sandbox {

// Tells the server which packages --apt has added.
void add_shell_note(Plan& plan);

// Makes a locked offer from an earlier release match this one's description.
void upgrade_locked_offer(const Plan& plan, policy::Offer& offer);
// Makes a pinned offer match this release's description and this plan's packages.
void upgrade_pinned_offer(const Plan& plan, policy::Offer& offer);

}  // namespace box::sandbox
