#include "proxy/conversation/tracked_calls.hpp"

#include <algorithm>

namespace box::proxy {

bool TrackedCalls::may_write(const audit::Subject& call) const {
  if (context_.snapshots == nullptr || call.method != policy::kCallTool) return false;
  const std::optional<Strings>& reading_tools = context_.policy.tools.reading_tools;
  return reading_tools ? !has(*reading_tools, call.tool)
                       : !catalog_.says_read_only(std::string(call.tool));
}

bool TrackedCalls::hold_call(const Message& call, const audit::Subject& subject,
                             const PriorDecisions& prior) {
  if (context_.snapshots == nullptr || prior.has_snapshot) return false;
  // A call that reads must not overtake one that writes. If it reads only by its server's word, the
  // first snapshot must hold what it could destroy.
  const bool is_known_to_read = context_.policy.tools.reading_tools.has_value();
  const uint64_t snapshot =
      may_write(subject) ? context_.snapshots->request()
                         : std::max<uint64_t>(waiting_.last_snapshot(), is_known_to_read ? 0 : 1);
  if (snapshot <= context_.snapshots->finished()) return false;
  waiting_.add(
      call, subject,
      {.held = HeldMessage::of(call, {.listed = prior.listed, .approval = subject.approval}),
       .deadline = Instant::max(),
       .snapshot = snapshot});
  return true;
}

void TrackedCalls::release_calls() {
  const auto is_due = [&](const WaitingCall& call) {
    return call.snapshot != 0 && call.snapshot <= context_.snapshots->finished();
  };
  for (WaitingCall& call : waiting_.take_if(is_due)) {
    call.held.prior.has_snapshot = true;
    call.held.prior.snapshot_failure = context_.snapshots->failure();
    upstream_.release(std::move(call.held));
  }
}

bool TrackedCalls::hold_reply(const Message& reply, uint64_t call) {
  if (std::ranges::count(replies_, call, &HeldReply::call) > 0) return true;
  const uint64_t snapshot = context_.snapshots->close_call(call);
  if (snapshot <= context_.snapshots->finished() || reply_bytes_ > context_.max_message)
    return false;
  reply_bytes_ += reply.line.size();
  replies_.push_back({json::PaddedString(reply.line), call, snapshot});
  return true;
}

std::optional<TrackedCalls::HeldReply> TrackedCalls::next_reply(bool all) {
  if (replies_.empty() || (!all && replies_.front().snapshot > context_.snapshots->finished()))
    return std::nullopt;
  HeldReply reply = std::move(replies_.front());
  replies_.pop_front();
  reply_bytes_ -= reply.line.view().text.size();
  return reply;
}

}  // namespace box::proxy
