#pragma once

#include <set>
#include <string>

#include "audit/write/journal.hpp"
#include "base/loop/loop.hpp"
#include "policy/blocked.hpp"
#include "policy/refusal.hpp"

namespace box::proxy {

// Records the gate's refusals and tells the user, without letting a flood fill the disk or stderr.
class RefusalLog {
 public:
  // This hears of every refusal at once, before the box does.
  using OnBlocked = std::function<void(policy::Blocked)>;

  RefusalLog(Loop& loop, audit::Journal& journal, const Masker& masker, std::string label,
             OnBlocked on_blocked);
  RefusalLog(const RefusalLog&) = delete;
  RefusalLog& operator=(const RefusalLog&) = delete;
  ~RefusalLog() { end_period(); }

  // Adds a refusal that lacks only the user's permission for this host and port.
  void add_unpermitted(const audit::Destination& destination, const policy::Refusal& refusal);
  // Adds a refusal that no grant would lift.
  void add(const audit::Destination& destination, const policy::Refusal& refusal);
  // Tells the user, and the call if it fails, of a likely cause. Nothing was refused.
  void advise(const audit::Destination& destination, const std::string& advice);

 private:
  void tell_once(const std::string& text);
  void record(const audit::Destination& destination, const policy::Refusal& refusal);
  void end_period();

  audit::Journal& journal_;
  const Masker& masker_;
  std::string label_;
  OnBlocked on_blocked_;
  std::set<std::string> written_;  // These were recorded in the present period.
  std::set<std::string> told_;
  uint64_t unwritten_ = 0;
  Timer period_;
};

}  // namespace box::proxy
