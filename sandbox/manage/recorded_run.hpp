#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audit/store.hpp"
#include "base/text/time.hpp"
#include "policy/policy.hpp"

namespace box::cli {

// What a run tried to do, from its log.
struct PastRun {
  struct Attempt {
    Timestamp time;
    std::string method;  // Empty for a connection.
    std::string target;  // The name of a tool or prompt, or a URI.
    std::string arguments;
    std::string host;
    uint16_t port = 0;
    std::string address;
    bool allowed = false;
  };

  // Throws if the log has no start.
  static PastRun read(const audit::Store& store, const std::string& id);

  // Returns the ids that a user means by an id, or by a name, newest first. A name stands only for
  // its runs that made calls or ran a command, since a client's health check shows nothing of what
  // the server is used for. Of those, it leaves out any with another server than the newest, or
  // that differ from it in using the bridge. Throws a UsageError if there is none.
  static Strings ids_meant_by(const audit::Store& store, const std::string& typed);

  // Gives the policy what it would have known in that run.
  void complete(policy::Policy& policy) const;

  std::string start;
  Strings hinted_read_only;
  std::vector<Attempt> attempts;
};

}  // namespace box::cli
