#include "sandbox/runtime/question_budget.hpp"

#include <algorithm>

namespace box::sandbox {

bool QuestionBudget::spend(const std::vector<uint64_t>& calls, Instant time) {
  if (unwelcome_.size() == kMostUnwelcome && time < unwelcome_.front().time + kMemory) return false;
  if (calls.empty()) return true;
  std::erase_if(asked_by_call_,
                [&](const auto& asked) { return std::ranges::count(calls, asked.first) == 0; });
  return ++asked_by_call_[calls.back()] <= kMostForOneCall;
}

void QuestionBudget::note_unwelcome(const policy::HostRule& target,
                                    const std::vector<uint64_t>& calls, Instant time) {
  if (unwelcome_.size() == kMostUnwelcome) unwelcome_.pop_front();
  unwelcome_.push_back({target, calls.empty() ? 0 : calls.back(), time});
}

bool QuestionBudget::was_just_asked(const policy::HostRule& target,
                                    const std::vector<uint64_t>& calls, Instant time) const {
  return std::ranges::any_of(unwelcome_, [&](const Unwelcome& earlier) {
    return earlier.target == target &&
           (calls.empty() ? time < earlier.time + kMemory : earlier.call == calls.back());
  });
}

}  // namespace box::sandbox
