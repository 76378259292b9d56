#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "base/text/time.hpp"
#include "policy/host_rule.hpp"

namespace box::sandbox {

// Keeps a server from wearing the user down with questions about hosts. `calls` are the open ones,
// the newest last.
class QuestionBudget {
 public:
  static constexpr size_t kMostForOneCall = 5;
  static constexpr size_t kMostUnwelcome = 10;  // So many may fail to get a yes in kMemory.
  static constexpr std::chrono::minutes kMemory{1};

  // Returns false if the question must not be asked.
  bool spend(const std::vector<uint64_t>& calls, Instant time);
  // Notes a question that got no yes.
  void note_unwelcome(const policy::HostRule& target, const std::vector<uint64_t>& calls,
                      Instant time);
  // Returns true if this question got no yes lately, under the same call or with none open.
  bool was_just_asked(const policy::HostRule& target, const std::vector<uint64_t>& calls,
                      Instant time) const;

 private:
  struct Unwelcome {
    policy::HostRule target;
    uint64_t call = 0;  // This is 0 if none was open.
    Instant time;
  };

  std::map<uint64_t, size_t> asked_by_call_;
  std::deque<Unwelcome> unwelcome_;  // These are the newest.
};

}  // namespace box::sandbox
