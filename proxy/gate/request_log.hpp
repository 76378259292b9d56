#pragma once

#include <map>
#include <memory>
#include <string>

#include "proxy/gate/http/relay.hpp"
#include "proxy/gate/name_service.hpp"
#include "proxy/gate/refusal_log.hpp"

namespace box::proxy {

// Records the requests on decrypted connections. In a flood, a request that only repeats a recorded
// one, with the same method and path under the same call, is counted instead.
class RequestLog {
 public:
  RequestLog(Loop& loop, audit::Journal& journal, RefusalLog& refusals, OpenCalls open_calls);
  RequestLog(const RequestLog&) = delete;
  RequestLog& operator=(const RequestLog&) = delete;
  ~RequestLog() { end_period(); }

  // Returns an observer for one connection. It must not outlive the log.
  std::unique_ptr<http::Observer> observe(const audit::Destination& destination);

 private:
  class Connection;
  enum class Admission { recorded, counted, refused };
  struct Tally {
    audit::Destination destination;
    uint64_t repeats = 0;
  };

  Admission admit(const audit::Destination& destination);
  void end_period();

  audit::Journal& journal_;
  RefusalLog& refusals_;
  OpenCalls open_calls_;
  size_t allowance_;                      // This many more requests get a record of their own.
  std::map<std::string, Tally> tallies_;  // These cover the present period.
  Timer period_;
};

}  // namespace box::proxy
