#pragma once

#include <map>
#include <set>
#include <string>

#include "audit/write/sink.hpp"
#include "base/loop/loop.hpp"

namespace box::audit {

// Stands before a log, and bounds the records that a server can cause at will. Those that it leaves
// out are counted in a `flood` record. It never leaves out a call, a connection out of the box or a
// denial.
class FloodLimiter final : public Sink {
 public:
  FloodLimiter(Loop& loop, Sink& log) : log_(log), period_(loop, [this] { end_period(); }) {}

  uint64_t append(std::string_view event, std::string_view members) override;
  std::optional<std::string> flush() override { return log_.flush(); }

 private:
  // What one kind of event has used in this period.
  struct Usage {
    size_t records = 0;
    size_t bytes = 0;
    std::set<std::string> written;
    uint64_t left_out = 0;
  };

  void end_period();

  Sink& log_;
  std::map<std::string, Usage> usage_;
  Timer period_;
};

}  // namespace box::audit
