#pragma once

#include <vector>

#include "base/json/view.hpp"
#include "config/grant_file.hpp"
#include "config/invocation.hpp"

// These are the steps of `mcp-box allow`.
namespace box::sandbox {

// Returns the stored grants that apply to the run with this `start` record. A damaged file has
// none.
policy::Grants grants_in_force(json::View start);

// Throws a UsageError if the administrator's policy would not let a server reach one of these.
void check_against_floor(const std::vector<policy::HostRule>& hosts);

// Describes one server that `allow` may mean.
struct Grantee {
  config::Owner owner;
  Strings runs;          // These are its ids, the newest first.
  std::string why_shut;  // This says why no grant applied to its newest run, if none did.
};

// Returns the servers that have run or have grants under the name, or the one that had this id.
// The project file and the workspace in `options` narrow them down.
std::vector<Grantee> find_grantees(const std::string& name, const config::Options& options);

// Returns the one server that the user means. Among several, a new grant is for the one that is
// still refused the host, or else the one in the working folder. One that is removed is that of the
// server in the working folder, or else of the one that has it. Throws a UsageError.
Grantee choose_grantee(const std::string& name, const config::Options& options,
                       const policy::HostRule& host, bool removes);

// Has the server's live sandboxes read their grants again, and waits a moment until they have.
// Returns the ids of those that did.
Strings announce_grants(const Grantee& grantee);

}  // namespace box::sandbox
