#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/text/time.hpp"
#include "proxy/conversation/context.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/generation.hpp"
#include "proxy/protocol/lists.hpp"
#include "proxy/protocol/streams.hpp"

namespace box::proxy {

// A request that awaits its reply.
struct OpenRequest {
  std::string id;  // This is JSON text, as the sender wrote it.
  std::string tool;
  std::optional<uint64_t> call;  // This is the `seq` of its `call` record, if it has one.
  Instant since;
  Refusable refusable;
  std::string stream_line;  // This holds the request itself, if it is a stream.
  // A call that the user approved has its digest here, and the `seq` of the approval.
  std::optional<std::pair<std::string, uint64_t>> approved;
  std::string cache_key;  // This is empty unless its reply goes into the reply cache.
  bool is_handshake = false;
  const ListKind* list = nullptr;  // This is null unless it asks for a list.
  uint64_t order = 0;

  bool is_stream() const { return !stream_line.empty(); }
};

// One sender's requests that await a reply. Each admits one reply.
class OpenRequests {
 public:
  const OpenRequest* find(json::View id) const;
  void add(OpenRequest request);
  std::optional<OpenRequest> take(json::View id);
  // These return the oldest request first.
  std::vector<OpenRequest> take_if(const std::function<bool(const OpenRequest&)>& chosen);
  std::vector<OpenRequest> take_all() {
    return take_if([](const OpenRequest&) { return true; });
  }
  std::vector<const OpenRequest*> streams() const;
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
