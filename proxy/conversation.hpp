#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "audit/journal.hpp"
#include "policy/policy.hpp"
#include "proxy/framer.hpp"
#include "proxy/open_requests.hpp"

namespace box::proxy {

// What a conversation asks to have done.
class Actions {
 public:
  virtual ~Actions() = default;
  // Pass on the other side's message.
  virtual void forward(Side to, std::string_view line) = 0;
  // Send a message of our own.
  virtual void send(Side to, std::string_view line) = 0;
  // The server printed this, and it is not JSON-RPC.
  virtual void set_aside(std::string_view line) = 0;
  // Tell the user.
  virtual void note(std::string_view text) = 0;
};

// Decides on every message between one client and one server. It does no I/O, and reads no clock.
// The client's side is in conversation_client.cpp, and the server's in conversation_server.cpp.
class Conversation {
 public:
  struct Setup {
    const policy::Policy& policy;
    size_t max_message;
    const Masker& masker;
    audit::Journal& journal;
  };

  Conversation(const Setup& setup, Actions& actions);

  // The frame's bytes must last until commit().
  void from_client(const Frame& frame, Instant time);
  void from_server(const Frame& frame, Instant time);
  // Writes the records so far, then lets the client's messages go on. Calls whose records could not
  // be written are refused. One write thus serves all the calls that came together.
  void commit(Instant time);

  // Until this, the client's messages are held.
  void server_started(Instant time);
  // Each open request, and each that follows, is answered with the reason.
  void server_ended(const std::string& reason, Instant time);
  void client_ended();

  // Whether the client is owed a reply that should come.
  bool busy() const { return !held_.empty() || from_client_.awaits_reply(); }
  std::vector<uint64_t> open_calls() const { return from_client_.newest_calls(); }
  size_t held_bytes() const { return held_bytes_; }
  bool server_has_replied() const { return server_has_replied_; }

 private:
  enum class Upstream { starting, up, down };

  struct Denial {
    std::string rule;
    std::string reason;
    ErrorCode code = ErrorCode::invalid_request;
    bool visible = false;  // The request was fine, so a tool call gets a result.
  };

  struct Staged {
    std::string_view line;
    json::View id;
    bool needs_record = false;
  };

  void client_line(json::Padded line, Instant time);
  void client_request(const Message& request, Instant time);
  std::optional<Denial> judge(const Message& request, const audit::Subject& subject);
  void client_cancels(json::View id, Instant time);
  void refuse_batch(const Message& batch);
  void refuse_unread(const std::vector<Envelope>& envelopes, std::string_view line,
                     const Denial& denial);
  void refuse(const audit::Subject& subject, bool is_reply, const Denial& denial,
              Refusable how = {});
  void release_held(Instant time);

  void server_line(json::Padded line, Instant time, bool in_batch);
  void server_request(const Message& request);
  void pass_to_client(std::string_view line, json::View id);
  void server_reply(const Message& reply, Instant time);
  void fail_unread(const std::vector<Envelope>& envelopes, const Denial& denial, Instant time);

  Denial too_large() const;
  static Denial too_deep();
  static audit::Result result_of(const OpenRequest& request, audit::Outcome outcome, size_t bytes,
                                 Instant time);
  void record_end(const OpenRequest& request, audit::Outcome outcome, size_t bytes, Instant time);

  const policy::Policy& policy_;
  size_t max_message_;
  const Masker& masker_;
  audit::Journal& journal_;
  Actions& actions_;
  MessageParser client_parser_{Side::client};
  MessageParser server_parser_{Side::server};

  Upstream upstream_ = Upstream::starting;
  std::string down_reason_;
  std::string revision_;
  bool client_ended_ = false;
  bool server_has_replied_ = false;
  std::optional<std::string> log_failure_;

  std::deque<json::PaddedString> held_;
  size_t held_bytes_ = 0;
  std::vector<Staged> staged_;
  OpenRequests from_client_;
  OpenRequests from_server_;
  EndedCalls cancelled_;
};

}  // namespace box::proxy
