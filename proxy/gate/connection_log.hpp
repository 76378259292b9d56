#pragma once

#include <map>
#include <optional>
#include <string>

#include "audit/write/journal.hpp"
#include "base/loop/loop.hpp"

namespace box::proxy {

// Records the gate's allowed connections. In a flood, a connection that only repeats a recorded
// one, to the same host and port under the same call, is counted instead.
class ConnectionLog {
 public:
  // What stands in the log for one connection.
  struct Entry {
    std::optional<uint64_t> record;  // The `seq` of its own record, if it has one.
    bool is_in_flood = false;
    bool is_counted = false;
  };

  ConnectionLog(Loop& loop, audit::Journal& journal);
  ConnectionLog(const ConnectionLog&) = delete;
  ConnectionLog& operator=(const ConnectionLog&) = delete;
  ~ConnectionLog() { end_period(); }

  // Returns false if the flood has reached so many destinations that this one must be refused.
  bool admit(const audit::Destination& destination, Entry& entry);
  // Records it, unless that was done. Returns why the log can't be written, if so; the connection
  // must then not be made.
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
  size_t allowance_;                      // How many more connections get a record regardless.
  std::map<std::string, Tally> tallies_;  // For this period.
  Timer period_;
};

}  // namespace box::proxy
