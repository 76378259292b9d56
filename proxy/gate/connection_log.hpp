#pragma once

#include <map>
#include <optional>
#include <string>

#include "audit/write/journal.hpp"
#include "base/loop/loop.hpp"
#include "policy/refusal.hpp"

namespace box::proxy {

// Records the gate's allowed connections. In a flood, a connection that only repeats a recorded
// one, to the same host and port under the same call, is counted instead.
class ConnectionLog {
 public:
  // Says how one connection appears in the log.
  struct Entry {
    std::optional<uint64_t> record;  // This is the `seq` of its own record, if it has one.
    bool is_in_flood = false;
    bool is_counted = false;
  };

  ConnectionLog(Loop& loop, audit::Journal& journal);
  ConnectionLog(const ConnectionLog&) = delete;
  ConnectionLog& operator=(const ConnectionLog&) = delete;
  ~ConnectionLog() { end_period(); }

  // Returns a refusal if the flood has reached so many destinations that this one can't be
  // recorded.
  std::optional<policy::Refusal> admit(const audit::Destination& destination, Entry& entry);
  // Records the connection, unless that was done. If the log can't be written, this returns the
  // reason, and the connection must not be made.
  std::optional<std::string> begin(const audit::Destination& destination, const Strings& addresses,
                                   bool by_proxy, Entry& entry);
  void end(const audit::Destination& destination, audit::Transfer transfer, const Entry& entry);

 private:
  struct Tally {
    audit::Destination destination;
    bool is_recorded = false;
    uint64_t count = 0;
    audit::Transfer total;
  };

  Tally& tally_for(const audit::Destination& destination);
  void end_period();

  audit::Journal& journal_;
  size_t allowance_;                      // This many more connections get a record of their own.
  std::map<std::string, Tally> tallies_;  // These cover the present period.
  Timer period_;
};

}  // namespace box::proxy
