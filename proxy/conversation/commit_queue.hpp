#pragma once

#include <deque>

#include "proxy/conversation/client_requests.hpp"

namespace box::proxy {

// Keeps the promise "no record, no call": the client's messages wait here until the log has been
// written. One write thus serves all the calls that came together.
class CommitQueue {
 public:
  CommitQueue(const Context& context, ClientRequests& requests)
      : context_(context), requests_(requests) {}

  // The message's bytes must last until commit(). keep() makes them do so.
  void add(const Message& message, bool has_record) {
    queued_.push_back({message.line, message.id, has_record});
  }
  json::Padded keep(json::PaddedString line) { return kept_.emplace_back(std::move(line)).view(); }
  // Writes the log, then forwards the messages. A call whose record was not written is refused.
  void commit(Instant time);
  // Forgets the queued messages, whose bytes are gone.
  void discard() { queued_.clear(); }
  // If the last write failed, tries it again. Returns why the log can't be written, if it can't.
  const std::optional<std::string>& retry_log();

 private:
  struct Queued {
    std::string_view line;
    json::View id;
    bool has_record = false;
  };

  const Context& context_;
  ClientRequests& requests_;
  std::vector<Queued> queued_;
  std::deque<json::PaddedString> kept_;
  std::optional<std::string> log_failure_;
};

}  // namespace box::proxy
