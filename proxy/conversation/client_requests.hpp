#pragma once

#include "proxy/conversation/parked_calls.hpp"

namespace box::proxy {

// The client's requests that are with the server. However a call ends, this writes its `result`.
class ClientRequests : public OpenRequests {
 public:
  ClientRequests(const Context& context, ParkedCalls& parked)
      : context_(context), parked_(parked) {}

  // Adds a request that is about to go out. A call's timeout starts.
  void open(OpenRequest request);
  // Closes the request that this reply answers, which must be open, and returns it.
  OpenRequest close(const Message& reply, Instant time);
  // Returns the sentence for a failed call during which something was blocked.
  std::string hint_for(const OpenRequest& request) const;
  // Records a request that has been taken out as ended, and sends the client this error.
  void fail(const OpenRequest& request, audit::Outcome outcome, const std::string& error,
            Instant time);
  // Fails the open requests, as the server is gone. Streams may be kept for the next server.
  void fail_all(const std::string& reason, bool keeps_streams, Instant time);
  void cancel(json::View id, Instant time);
  // Returns true if the reply is to a call that was cancelled or timed out, and records it.
  bool take_late_reply(const Message& reply, Instant time);

  // Gives up the calls that are past the policy's `call_timeout`, or were parked and not repeated.
  void expire(Instant time);
  Instant deadline() const { return std::min(deadline_, parked_.deadline()); }
  // Returns when a call was last made or answered.
  Instant last_call() const { return last_call_; }

 private:
  void record(audit::Result result, std::string_view reply);
  void remember_ended(OpenRequest request);

  const Context& context_;
  ParkedCalls& parked_;
  Instant deadline_ = Instant::max();
  Instant last_call_;
  // Calls that ended with no reply. When the first is full, it replaces the second.
  OpenRequests recently_ended_;
  OpenRequests ended_before_;
};

}  // namespace box::proxy
