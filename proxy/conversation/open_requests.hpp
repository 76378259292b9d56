#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/text/time.hpp"
#include "policy/blocked.hpp"
#include "proxy/conversation/context.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/generation.hpp"
#include "proxy/protocol/lists.hpp"
#include "proxy/protocol/streams.hpp"

namespace box::proxy {

// Holds what it takes to ask the user a question while a call is open.
struct Askable {
  std::string digest;          // This is ApprovalRounds::digest(), if the client is modern.
  std::string progress_token;  // This is JSON text, and may be empty.
};

// A request that awaits its reply.
struct OpenRequest {
  std::string id;  // This is JSON text, as the sender wrote it.
  std::string tool;
  std::optional<uint64_t> call;  // This is the `seq` of its `call` record, if it has one.
  Instant since;
  std::optional<Instant> answered;  // Its reply came then, and waits for a snapshot.
  Refusable refusable;
  std::string stream_line;  // This holds the request itself, if it is a stream.
  // A call that the user approved has its digest here, and the `seq` of the approval.
  std::optional<std::pair<std::string, uint64_t>> approved;
  std::string cache_key;  // This is empty unless its reply goes into the reply cache.
  bool is_handshake = false;
  bool is_tracked = false;         // What changes in the workspace is put down to this call.
  const ListKind* list = nullptr;  // This is null unless it asks for a list.
  uint64_t order = 0;
  std::optional<Askable> askable;   // Only a call under `-n ask` may have this.
  std::string arguments_head;       // A call's arguments may name the port of a blocked host.
  policy::BlockedAttempts blocked;  // The gate blocked these while the request was open.

  bool is_stream() const { return !stream_line.empty(); }
};

// One sender's requests that await a reply. Each admits one reply.
class OpenRequests {
 public:
  const OpenRequest* find(json::View id) const;
  void add(OpenRequest request);
  std::optional<OpenRequest> take(json::View id);
  // Notes when the reply to this open request came, unless one has come before.
  void note_answered(json::View id, Instant time);
  // These return the oldest request first.
  std::vector<OpenRequest> take_if(const std::function<bool(const OpenRequest&)>& chosen);
  std::vector<OpenRequest> take_all() {
    return take_if([](const OpenRequest&) { return true; });
  }
  std::vector<const OpenRequest*> streams() const;
  // Returns the newest request that is chosen, or null.
  const OpenRequest* newest(const std::function<bool(const OpenRequest&)>& chosen) const;
  // Notes the attempt with each open call. A call keeps only the first few.
  // Returns false if no request was open to take the news. A stream does not count.
  bool note_blocked(const policy::Blocked& blocked);
  // Returns the `seq` of the 32 newest calls, oldest first.
  std::vector<uint64_t> newest_calls() const;

  size_t size() const { return requests_.size(); }
  // Returns true if any request but a stream is open.
  bool awaits_reply() const { return requests_.size() > streams_; }

 private:
  std::unordered_map<std::string, OpenRequest> requests_;
  size_t streams_ = 0;
  uint64_t added_ = 0;
};

}  // namespace box::proxy
