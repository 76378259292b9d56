#pragma once

#include "proxy/conversation/open_requests.hpp"
#include "proxy/conversation/upstream.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/sniffer.hpp"

namespace box::proxy {

// Why a message is refused.
struct Denial {
  // These are for a line that is past a limit, from either side.
  static Denial too_large(size_t max_message);
  static Denial too_deep();
  static Denial unreadable();
  // This is for a message that breaks the protocol.
  static Denial malformed(std::string rule, std::string_view problem,
                          ErrorCode code = ErrorCode::invalid_request);

  std::string rule;
  std::string reason;
  ErrorCode code = ErrorCode::invalid_request;
  bool as_result = false;  // The request was well formed, so a tool call gets a failed result.
};

// Records what the client sent and mcp-box refuses, and answers whoever waits for it.
class Refuser {
 public:
  // `server_requests` are those that the client's replies may answer.
  Refuser(const Context& context, OpenRequests& server_requests)
      : context_(context), server_requests_(server_requests) {}

  // Notes the client's revision, which decides how an error with no id is written.
  void learn_revision(const Message& request);

  void refuse(const Message& request, const audit::Subject& subject, const Denial& denial);
  // Refuses a line that is not one request, notification or reply.
  void refuse_bad_line(const Message& message);
  // Refuses a line that was not parsed, for each message that the sniffer saw in it.
  void refuse_unread(const std::vector<Envelope>& envelopes, std::string_view line,
                     const Denial& denial);
  // Records a call that the client cancelled while it waited.
  void record_cancelled(const HeldMessage& held);

 private:
  void refuse_invalid(const Message& message);
  void refuse_batch(const Message& batch);
  void record_and_answer(const audit::Subject& subject, bool is_reply, const Denial& denial,
                         Refusable how = {});
  void answer_without_id(const Denial& denial);

  const Context& context_;
  OpenRequests& server_requests_;
  std::string revision_;
};

}  // namespace box::proxy
