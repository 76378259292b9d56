#pragma once

#include "proxy/router/fan_outs.hpp"
#include "proxy/router/rejector.hpp"
#include "proxy/router/routes.hpp"
#include "proxy/router/server_questions.hpp"

namespace box::proxy {

// Says which servers a router has, and how it treats them.
struct RouterSetup {
  Strings names;
  size_t max_message = 0;
  Milliseconds patience;  // A server's list may take this long, and its handshake half as long.
  audit::Sink& log;       // This records what is refused before it reaches any server.
  // If true, `server/discover` is accepted even where `initialize` would serve the client better.
  bool always_modern = false;
};

// The parts of one router. Each keeps its own state; Router and dispatch() take a message through
// them.
struct RouterParts {
  RouterParts(const RouterSetup& setup, RouterActions& owner)
      : actions(owner),
        rejector(setup.log, setup.max_message,
                 [&owner](std::string_view line) { owner.to_client(line, true); }),
        uri_owners(setup.names),
        lists(setup.names, uri_owners),
        handshake(servers, setup.always_modern),
        questions(actions, setup.names.size()),
        fan_outs({setup.max_message, setup.patience}, actions, servers, lists, subscriptions) {
    for (const std::string& name : setup.names) servers.push_back({.name = name});
  }
  RouterParts(const RouterParts&) = delete;
  RouterParts& operator=(const RouterParts&) = delete;

  RouterActions& actions;
  Rejector rejector;
  ServerTable servers;
  UriOwners uri_owners;
  MergedLists lists;
  ClientHandshake handshake;
  Routes routes{actions, uri_owners};
  ServerQuestions questions;
  Subscriptions subscriptions{actions, servers, handshake, uri_owners};
  FanOuts fan_outs;
};

}  // namespace box::proxy
