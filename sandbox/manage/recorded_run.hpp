#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <optional>
#include "audit/store.hpp"
#include "base/text/time.hpp"
#include "config/owner.hpp"
#include "policy/policy.hpp"

namespace box::sandbox {

// Holds the calls and connections of one run of a sandbox, read from its audit log.
struct RecordedRun {
  // Holds a request or a connection that a policy decided on. A connection has a host,
  // and an HTTP request has a host and a method.
  struct Attempt {
    bool is_http() const { return !host.empty() && !method.empty(); }

    Timestamp time;
    std::string method;
    std::string target;  // This is the name of a tool or prompt, a URI, or an HTTP path.
    std::string arguments;
    std::string host;
    uint16_t port = 0;
    std::string address;
    bool allowed = false;
  };

  // Throws a Failure if the log has no `start` record.
  static RecordedRun read(const audit::Store& store, const std::string& id);

  // Returns the ids that a user means by an id, or by a name, newest first. A name stands only for
  // its runs that made calls or ran a command, since a client's health check shows nothing of what
  // the server is used for. Of those, it leaves out any with another server than the newest, or
  // that differ from it in using the bridge network. Throws a UsageError if there is none.
  static Strings ids_meant_by(const audit::Store& store, const std::string& typed);

  // Adds what a policy learns at launch: the tools that only read, the default network mode and
  // the workspace's paths.
  void fill_in(policy::Policy& policy) const;

  std::string start;         // This is the `start` record.
  Strings hinted_read_only;  // The server marked these tools as read-only.
  std::vector<Attempt> attempts;
};

// Returns whose run a `start` record describes, or nothing if it names no server.
std::optional<config::Owner> owner_in(json::View start);

}  // namespace box::sandbox
