#pragma once

#include "config/options.hpp"

namespace box::clients {

// Works out the network options of a boxed entry.
struct EntryNetwork {
  // `own` are the options that the entry's command and its known server's row gave it, and may be
  // changed. `hosts` are the hosts that it needs.
  static EntryNetwork settle(config::Options& own, const Strings& hosts, const Strings& policies,
                             bool are_hosts_known);

  Strings reach;
  Strings notes;
};

}  // namespace box::clients
