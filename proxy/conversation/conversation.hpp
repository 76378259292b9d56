#pragma once

#include "proxy/conversation/client_side.hpp"

namespace box::proxy {

// Decides on every message between one client and its server, or its servers in turn. It makes no
// system call but for random ids: the time is passed in, messages leave through Actions, and the
// log, the pins and the reply cache are interfaces.
class Conversation {
 public:
  struct Setup {
    const policy::Policy& policy;
    size_t max_message = 0;
    const Masker& masker;
    audit::Journal& journal;
    Questions& questions;
    std::string name;  // This is the sandbox's name.
    policy::PinStore* pins = nullptr;
    const policy::LockedOffers* lock = nullptr;
    ReplyStore* replies = nullptr;   // This is null if replies are not cached.
    Snapshots* snapshots = nullptr;  // This is null unless the workspace is tracked.
  };

  // Requests are held at first.
  Conversation(const Setup& setup, Actions& actions);

  // The frame's bytes must last until commit().
  void from_client(const Frame& frame, Instant time) { client_side_.take(frame, time); }
  void from_server(const Frame& frame, Instant time);
  // Writes the records so far, and only then lets the client's messages go on to the server.
  void commit(Instant time);
  // The owner calls this at next_deadline().
  void expire(Instant time);
  Instant next_deadline() const;
  // The client's input has ended, so it can answer no more questions.
  void client_ended(Instant time);

  // The owner calls this after the questions have changed, and then commit().
  void take_answers(Instant time);
  // The owner calls this after each snapshot, and then commit().
  void resume_after_snapshot(Instant time);
  // The gate has refused this attempt. If a call that is open now fails, its reply will say so.
  bool note_blocked(const policy::Blocked& blocked) {
    return parts_.client_requests.note_blocked(blocked);
  }
  // Returns true if a question about a host would reach the client.
  bool can_ask_about_host() const { return parts_.host_prompts.can_ask(); }
  // Returns the tool of the newest open call, or "".
  std::string newest_tool() const;

  // The sandbox's lifecycle asks for these. The owner calls commit() after them.

  // Tells a new server what the client has set up. has_replayed() says when that is done.
  void replay(Instant time);
  void set_handling(Handling handling, Instant time);
  // The server is gone: fails its open requests, and holds new ones. Streams stay open.
  void fail_open_requests(const std::string& reason, Instant time);
  // Answers the requests that are held with the reason.
  void fail_held_requests(const std::string& reason, Instant time);
  // Answers every request with the reason, now and from now on.
  void refuse_all(const std::string& reason, Instant time);
  // Does the same after an exception, when the bytes of uncommitted messages are gone.
  void abort(const std::string& reason, Instant time);

  // Returns true if there is no server, and a request has missed the cache.
  bool needs_server() const { return parts_.upstream.needs_server(); }
  bool has_replayed() const { return parts_.replay.is_done(); }
  // Returns true if the client is owed a reply. A stream does not count.
  bool busy() const {
    return parts_.upstream.is_holding() || !parts_.waiting.empty() || server_is_busy();
  }
  bool server_is_busy() const { return parts_.client_requests.awaits_reply(); }
  bool server_has_replied() const { return server_side_.has_replied(); }
  // Returns true if a request with this id is with the server.
  bool awaits(json::View id) const;
  Instant last_call() const { return parts_.client_requests.last_call(); }
  std::vector<uint64_t> open_calls() const { return parts_.client_requests.newest_calls(); }
  size_t held_bytes() const { return parts_.upstream.held_bytes(); }

 private:
  Parts parts_;
  ServerSide server_side_{parts_};
  ClientSide client_side_{parts_, server_side_};
};

}  // namespace box::proxy
