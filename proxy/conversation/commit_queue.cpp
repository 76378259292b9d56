#include "proxy/conversation/commit_queue.hpp"
#include "proxy/protocol/builders.hpp"

namespace box::proxy {

void CommitQueue::commit(Instant time) {
  const bool could_write = !log_failure_;
  log_failure_ = context_.journal.flush();
  if (log_failure_ && could_write)
    context_.actions.note(*log_failure_ + ". Calls are refused until then");
  for (const Queued& message : queued_) {
    if (!log_failure_ || !message.has_record) {
      context_.actions.forward(Side::server, message.line, nullptr);
    } else if (const auto request = requests_.take(message.id)) {
      // Its record reaches the file once there is room, and must not stand there as if it had run.
      const std::string reason = "not called, as " + *log_failure_;
      requests_.fail(*request, audit::Outcome::lost,
                     request->refusable.reply(message.id, ErrorCode::unavailable, reason), time);
    }
  }
  queued_.clear();
  kept_.clear();
}

const std::optional<std::string>& CommitQueue::retry_log() {
  if (log_failure_) log_failure_ = context_.journal.flush();
  return log_failure_;
}

}  // namespace box::proxy
