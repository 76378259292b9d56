#pragma once

#include "clients/files/client_entry.hpp"
#include "clients/wrap/client_variables.hpp"
#include "clients/wrap/entry_hosts.hpp"
#include "config/options.hpp"
#include "profiles/known_server.hpp"

namespace box::clients {

// Holds what decides which of an entry's keys can stay outside its box.
struct EntryKeys {
  // Adds --secret-for and --secret-in to the entry's options, which must have its secrets and its
  // network already. A key is left in the box wherever binding it might break the server. Returns
  // a note for the user on each such case.
  Strings bind(const std::vector<profiles::KnownKey>& known, config::Options& options) const;

  NamedValues given;     // These are the entry's variables and arguments, as they were written.
  Strings args;          // These are its arguments, with {secret:KEY} in place of each secret.
  const Variables& env;  // This is the boxed entry's, which has the values of its secrets.
  const ClientVariables& client;
  const Strings& policies;
};

// Returns a line for each secret of these options, which says whether the box holds it.
Strings describe_keys(const config::Options& options, const Strings& implied_bindings = {});

}  // namespace box::clients
