#pragma once

#include <deque>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "audit/write/journal.hpp"
#include "policy/judge.hpp"
#include "proxy/conversation/approval_rounds.hpp"
#include "proxy/conversation/catalog.hpp"
#include "proxy/conversation/client_setup.hpp"
#include "proxy/conversation/open_requests.hpp"
#include "proxy/conversation/reply_cache.hpp"
#include "proxy/protocol/framer.hpp"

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
  // Tell the user. The text may hold a secret, which must be masked first.
  virtual void note(std::string_view text) = 0;
};

// Decides on every message between one client and one server. It does no I/O, and reads no clock.
// Each group of its private functions has a file, conversation_<group>.cpp.
class Conversation {
 public:
  struct Setup {
    const policy::Policy& policy;
    size_t max_message = 0;
    const Masker& masker;
    audit::Journal& journal;
    policy::PinStore* pins = nullptr;
    const policy::LockedOffers* lock = nullptr;
    AnswerStore* answers = nullptr;  // Null if the server's lists are not remembered.
  };

  Conversation(const Setup& setup, Actions& actions);

  // The frame's bytes must last until commit().
  void from_client(const Frame& frame, Instant time);
  void from_server(const Frame& frame, Instant time);
  // Writes the records so far, then lets the client's messages go on. Calls whose records could not
  // be written are refused. One write thus serves all the calls that came together.
  void commit(Instant time);
  // To be called at next_deadline().
  void expire(Instant time);

  // Until this, the client's requests are held. A later server is first told the opening again.
  void server_started(Instant time);
  // The server is to be replaced: hold new requests, and let the open ones finish.
  void hold_requests();
  // Takes that back.
  void release_requests(Instant time);
  // Answers the requests that are held with the reason.
  void fail_held(const std::string& reason, Instant time);
  // It is gone, and another will come. Requests that are still open fail.
  void server_replaced(const std::string& reason, Instant time);
  // The same after a crash. If it never served, the requests that waited for it fail too.
  void server_lost(const std::string& reason, Instant time);
  // No server is on its way. What is remembered is answered, until a request needs one.
  void sleep(Instant time);
  bool sleeps() const { return upstream_ == Upstream::asleep; }
  // Each open request, and each that follows, is answered with the reason.
  void server_ended(const std::string& reason, Instant time);
  // The same after an exception, when the bytes of the messages that were not committed are gone.
  void abort(const std::string& reason, Instant time);
  void client_ended(Instant time);

  // Whether the client is owed a reply that should come.
  bool busy() const { return !held_.empty() || !parked_.empty() || server_is_busy(); }
  bool server_is_busy() const { return from_client_.awaits_reply(); }
  // When the server was last needed for more than a ping or a list.
  Instant last_use() const { return last_use_; }
  std::vector<uint64_t> open_calls() const { return from_client_.newest_calls(); }
  // Returns true if a request with this id is with the server.
  bool awaits(json::View id) const;
  size_t held_bytes() const { return held_bytes_; }
  bool server_has_replied() const { return server_has_replied_; }
  Instant next_deadline() const { return next_deadline_; }

 private:
  enum class Upstream { asleep, starting, replaying, up, draining, down };

  struct Denial {
    std::string rule;
    std::string reason;
    ErrorCode code = ErrorCode::invalid_request;
    bool visible = false;  // The request was fine, so a tool call gets a result.
  };

  // What a call has already been through.
  struct Clearance {
    bool listed = false;
    std::optional<uint64_t> approval;  // The `seq` of its record.
  };

  struct Held {
    json::PaddedString line;
    Clearance clearance;
    std::string id_key;  // Empty unless it is a request.
  };

  // A call that waits for the user's answer or, with no question, for our own listing.
  struct Parked {
    Held held;
    std::string question_id;
    std::string rule;
    Instant deadline;
    policy::Kind listing = policy::Kind::tool;
  };

  struct OwnRequest {
    std::string method;
    std::string memory_key;
    bool is_listing = false;  // True if parked calls wait for its reply.
  };
  // A list that we ask for ourselves, page by page.
  struct OwnListing {
    std::string meta;
    size_t pages = 0;
  };

  struct Staged {
    std::string_view line;
    json::View id;
    bool needs_record = false;
  };

  // client
  void client_line(json::Padded line, Instant time, const Clearance& clearance);
  void client_request(const Message& request, Instant time, Clearance clearance);
  void take_setup(const Message& request);
  std::optional<Denial> check_request(const Message& request, const audit::Subject& subject);
  void admit(const Message& request, const audit::Subject& subject, Instant time);
  std::list<Parked>::iterator find_parked(json::View id);
  void client_cancels(json::View id, Instant time);
  bool drop_held(json::View id);
  void record_dropped(const Held& held);
  void refuse_batch(const Message& batch);
  void refuse_unread(const std::vector<Envelope>& envelopes, std::string_view line,
                     const Denial& denial);
  void refuse(const audit::Subject& subject, bool is_reply, const Denial& denial,
              Refusable how = {});

  // calls
  bool clear_call(const Message& call, const std::string& target, audit::Subject& subject,
                  Instant time, const Clearance& clearance);
  bool clear_listing(const Message& call, const std::string& name, const audit::Subject& subject,
                     Instant time, const Clearance& clearance);
  void ask_user(const Message& call, const audit::Subject& subject, const policy::Refusal& why,
                Instant time);
  void take_round(const Message& call, audit::Subject subject, Instant time);
  bool take_answer(const Message& reply, Instant time);
  void settle(Parked parked, std::string_view answer, Instant time);
  bool park(const Message& call, const audit::Subject& subject, Parked parked);
  void list_page(policy::Kind kind, json::View cursor);
  void end_listing(policy::Kind kind, Instant time);

  // server
  void server_line(json::Padded line, Instant time, bool in_batch);
  void server_notification(const Message& notification);
  void server_request(const Message& request);
  void server_reply(const Message& reply, Instant time);
  void own_reply(const OwnRequest& request, const Message& reply, Instant time);
  void pass_to_client(std::string_view line, std::vector<json::View> unmasked = {});

  void fail_unread(const std::vector<Envelope>& envelopes, const Denial& denial, Instant time);

  // memory
  bool settle_asleep(const Message& message, Instant time);
  std::string memory_key(std::string_view method, json::View params) const;
  void remember(const std::string& key, const Message& reply);
  void check_recalled();
  void announce_change(std::string_view list_method);

  // In conversation.cpp.
  void hold(const Message& message, const Clearance& clearance);
  void release_held(Instant time);
  void resume(Held held, Instant time);
  void replay_settings(Instant time);
  void ask_server(const std::string& method, std::string_view params, bool is_listing = false);
  void fail_open_requests(const std::string& reason, bool streams_too, Instant time);
  void expect(Instant deadline) { next_deadline_ = std::min(next_deadline_, deadline); }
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
  policy::Judge judge_;
  Catalog catalog_;
  ApprovalRounds rounds_;
  ClientSetup client_setup_;
  ReplyCache reply_cache_;

  Upstream upstream_ = Upstream::starting;
  std::string down_reason_;
  std::string revision_;
  bool client_ended_ = false;
  bool server_has_replied_ = false;
  bool has_served_ = false;       // This container got past the opening.
  bool tools_unchecked_ = false;  // The client's list is from memory, or from another container.
  Instant last_use_;
  std::optional<std::string> log_failure_;
  Instant next_deadline_ = Instant::max();

  Instant replay_deadline_ = Instant::max();  // For the requests that wait for the opening's reply.
  std::deque<Held> held_;
  size_t held_bytes_ = 0;
  std::list<Parked> parked_;
  std::vector<Staged> staged_;
  std::deque<json::PaddedString> staged_copies_;
  OpenRequests from_client_;
  OpenRequests from_server_;
  EndedCalls ended_early_;
  std::map<std::string, OwnRequest> own_requests_;  // By their random ids.
  policy::ByKind<std::optional<OwnListing>> own_listings_;
  size_t repeated_streams_ = 0;  // Whose acknowledgement the client has had already.
};

}  // namespace box::proxy
